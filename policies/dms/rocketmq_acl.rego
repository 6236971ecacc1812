# METADATA
# title: RocketMQ checks who connects
# description: Without access control, any client that reaches the broker can produce to and consume from every topic.
# custom:
#   id: rocketmq-acl
#   severity: medium
#   fix: Set `enable_acl = true`, after giving each client a `huaweicloud_dms_rocketmq_user`.
#   remedy:
#     set: {enable_acl: true}
#     risk: Clients that have no user of their own are refused.
package rules.rocketmq_acl

import data.gate.tf

deny contains tf.finding(instance, "enable_acl", "enable_acl is false or not set") if {
	some instance in input.resources.huaweicloud_dms_rocketmq_instance
	not instance.values.enable_acl
}
