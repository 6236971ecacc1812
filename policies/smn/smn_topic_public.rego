# METADATA
# title: Only named accounts publish to SMN topics
# description: Any account can send messages that subscribers and functions take for yours, at your cost.
# custom:
#   id: smn-topic-public
#   severity: high
#   fix: >-
#     Name the accounts, as `urn:csp:iam::ACCOUNT_ID:root`, in `users_publish_allowed` or in the policy's
#     `Principal`.
package rules.smn_topic_public

import data.gate.statements
import data.gate.tf

deny contains tf.ungraded(topic, "users_publish_allowed", message) if {
	some topic in input.resources.huaweicloud_smn_topic
	some user in split(topic.values.users_publish_allowed, ",")
	regex.match(`^(\*|urn:csp:iam::\*(:.*)?)$`, trim_space(user))
	message := `users_publish_allowed holds "*", which is every account`
}

deny contains tf.graded(topic, "access_policy", "The access policy lets anyone publish", extent) if {
	some topic in input.resources.huaweicloud_smn_topic
	_lets_anyone_publish(topic.values.access_policy)
	extent := statements.public_extent(topic.values.access_policy)
}

deny contains tf.graded(attribute, "value", "The access policy lets anyone publish", extent) if {
	some attribute in input.resources.huaweicloud_smn_topic_attributes
	_lets_anyone_publish(attribute.values.value)
	extent := statements.public_extent(attribute.values.value)
}

_lets_anyone_publish(policy) if {
	some statement in statements.allowing(tf.any_id(policy))
	statements.is_public(statement)
	statements.covers(statement, "SMN:Publish")
}
