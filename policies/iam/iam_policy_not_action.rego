# METADATA
# title: Allow statements list what they allow
# description: >-
#   `NotAction` allows everything that it does not name, in every service, present and future.
# custom:
#   id: iam-policy-not-action
#   severity: high
#   fix: Replace `NotAction` by an `Action` list, or use it in a Deny statement.
package rules.iam_policy_not_action

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, argument, sprintf("The policy allows every action but %v", [excepted]), extent) if {
	some type, argument in iam.documents
	some policy in input.resources[type]
	some statement in statements.allowing(tf.any_id(policy.values[argument]))
	excepted := statement.NotAction
	excepted != null
	extent := statements.extent_in(tf.any_id(policy.values[argument]), statement, "*")
}
