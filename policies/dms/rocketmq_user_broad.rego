# METADATA
# title: RocketMQ users are limited to their own topics
# description: An administrator, or a user who may publish by default, can write to every present and future topic.
# custom:
#   id: rocketmq-user-broad
#   severity: medium
#   fix: Set `admin = false` and `default_topic_perm = "DENY"`, and grant each topic in `topic_perms`.
package rules.rocketmq_user_broad

import data.gate.tf

deny contains tf.ungraded(user, "admin", "admin is true") if {
	some user in input.resources.huaweicloud_dms_rocketmq_user
	user.values.admin == true
}

deny contains tf.finding(user, "default_topic_perm", sprintf("default_topic_perm is %q", [permission])) if {
	some user in input.resources.huaweicloud_dms_rocketmq_user
	permission := user.values.default_topic_perm
	contains(permission, "PUB")
}
