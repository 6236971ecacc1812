# METADATA
# title: Custom policies do not allow a whole service
# description: >-
#   The holder can then delete the service's resources and change who reaches them, and gains each action that
#   the service adds later.
# custom:
#   id: iam-policy-service-wildcard
#   severity: high
#   fix: List the actions that the holder needs, or narrow the wildcard, as in `ecs:*:get*`.
#   references:
#     - Huawei Config policy iam-role-has-all-permissions
package rules.iam_policy_service_wildcard

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, argument, sprintf("The policy allows %s", [concat(", ", whole)]), extent) if {
	some type, argument in iam.documents
	some policy in input.resources[type]
	whole := {action |
		some statement in statements.allowing(tf.any_id(policy.values[argument]))
		some action in statements.actions(statement)
		regex.match(`^[^:]*[^*:][^:]*(:[*?]*\*[*?]*){1,2}$|^[a-z0-9-]+\*+$`, action)
	}
	count(whole) > 0
	extent := _reach(policy.values[argument], whole)
}

_reach(document, whole) := [statements.extent_in(document, statement, action) |
	some statement in statements.allowing(document)
	some action in statements.actions(statement)
	action in whole
]
