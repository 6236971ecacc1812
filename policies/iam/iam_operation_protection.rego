# METADATA
# title: Critical operations need verification
# description: >-
#   A hijacked console session can otherwise delete resources and create credentials without a second check.
# custom:
#   id: iam-operation-protection
#   severity: medium
#   fix: Set `protection_enabled = true`.
#   remedy:
#     set: {protection_enabled: true}
#     risk: Users who cannot receive a verification code can no longer perform critical operations.
package rules.iam_operation_protection

import data.gate.tf

deny contains tf.finding(policy, "protection_enabled", "protection_enabled is false") if {
	some policy in input.resources.huaweicloud_identity_protection_policy
	policy.values.protection_enabled == false
}
