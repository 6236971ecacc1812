# METADATA
# title: Backup policies are enabled
# description: The vaults that use the policy look protected, but no backups are made.
# custom:
#   id: cbr-policy-disabled
#   severity: medium
#   fix: Remove `enabled`, or set it to true.
#   remedy: {set: {enabled: true}}
package rules.cbr_policy_disabled

import data.gate.tf

deny contains tf.finding(policy, "enabled", "enabled is false") if {
	some policy in input.resources.huaweicloud_cbr_policy
	policy.values.enabled == false
}
