# METADATA
# title: Custom policies do not allow every action
# description: >-
#   Whoever holds the policy can do anything in the account, including granting themselves more and erasing the
#   traces.
# custom:
#   id: iam-policy-admin
#   severity: critical
#   fix: List the actions that the holder needs, such as `ecs:cloudServers:list`.
#   references:
#     - Huawei Config policy iam-policy-no-statements-with-admin-access
package rules.iam_policy_admin

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, argument, sprintf("The policy allows every action (%q)", [action]), extent) if {
	some type, argument in iam.documents
	some policy in input.resources[type]
	some statement in statements.allowing(tf.any_id(policy.values[argument]))
	some action in statements.actions(statement)
	iam.is_every_action(action)
	extent := statements.extent_in(tf.any_id(policy.values[argument]), statement, "*")
}
