# METADATA
# title: Bucket policies name the actions that they allow
# description: A principal with every action can also change the bucket's permissions and delete it.
# custom:
#   id: obs-policy-wildcard-action
#   severity: high
#   fix: List the actions that the principal needs, such as `GetObject` and `PutObject`.
package rules.obs_policy_wildcard_action

import data.gate.statements
import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(holder, "policy", `The policy allows every action ("*") to a named principal`, extent) if {
	some holder in tf.resources(buckets.policy_holders)
	some statement in statements.allowing(tf.any_id(holder.values.policy))
	not statements.is_public(statement)
	some action in statements.actions(statement)
	regex.match(`^((obs|\*):(\*:)?)?[*?]*\*[*?]*$`, action)
	extent := statements.extent_in(tf.any_id(holder.values.policy), statement, "*")
}

deny contains tf.graded(holder, "policy", "The policy allows every action but those in NotAction", extent) if {
	some holder in tf.resources(buckets.policy_holders)
	some statement in statements.allowing(tf.any_id(holder.values.policy))
	statements.values(statement, "NotAction") != []
	not statements.is_public(statement)
	extent := statements.extent_in(tf.any_id(holder.values.policy), statement, "*")
}
