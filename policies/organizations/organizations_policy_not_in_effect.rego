# METADATA
# title: Service control policies are in effect
# description: >-
#   A control policy restricts nothing until it is attached, and until the organization has that type of policy
#   enabled.
# custom:
#   id: organizations-policy-not-in-effect
#   severity: medium
#   fix: >-
#     Add `"service_control_policy"` to `enabled_policy_types`, and attach the policy with a
#     `huaweicloud_organizations_policy_attach`.
package rules.organizations_policy_not_in_effect

import data.gate.tf

deny contains tf.ungraded(policy, [], "No huaweicloud_organizations_policy_attach refers to the policy") if {
	some policy in input.resources.huaweicloud_organizations_policy
	policy.values.type == "service_control_policy"
	tf.referrers(policy, "huaweicloud_organizations_policy_attach", "policy_id") == []
}

deny contains tf.ungraded(organization, "enabled_policy_types", message) if {
	some organization in input.resources.huaweicloud_organizations_organization
	not "service_control_policy" in tf.value(organization, "enabled_policy_types", [])
	message := `enabled_policy_types does not hold "service_control_policy"`
}
