# METADATA
# title: Service control policies restrict something
# description: >-
#   An account may do whatever any of its control policies allows. So a policy that allows every action and denies
#   none is no guardrail, and it cancels any allow-list that is attached beside it.
# custom:
#   id: organizations-policy-allows-all
#   severity: high
#   fix: Deny the actions that member accounts must not take, or allow only the services that they use.
package rules.organizations_policy_allows_all

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.ungraded(policy, "content", "The policy allows every action and denies none") if {
	some policy in input.resources.huaweicloud_organizations_policy
	policy.values.type == "service_control_policy"
	some statement in statements.allowing(tf.any_id(policy.values.content))
	some action in statements.actions(statement)
	iam.is_every_action(action)
	not _denies(tf.any_id(policy.values.content))
}

_denies(document) if {
	some denial in statements.denying(document)
	some field in ["Action", "NotAction"]
	statements.values(denial, field) != []
}
