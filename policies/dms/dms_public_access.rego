# METADATA
# title: Message brokers have no public address
# description: A broker on the internet is open to password guessing and to every flaw in its protocol.
# custom:
#   id: dms-public-access
#   severity: high
#   fix: >-
#     Remove `public_ip_ids` or the public access switch (Kafka), `public_ip_id` (RabbitMQ) or `enable_publicip`
#     and `publicip_id` (RocketMQ). Connect outside clients through a VPN or a VPC endpoint.
#   remedy:
#     - at: [public_ip_ids, public_ip_id]
#       remove: [.]
#       risk: Whoever reaches the brokers over the internet is cut off.
#     - at: [enable_publicip]
#       set: {enable_publicip: false}
#       remove: [publicip_id]
#       risk: Whoever reaches the brokers over the internet is cut off.
#     - at: [publicip_id]
#       types: [huaweicloud_dms_rocketmq_instance]
#       remove: [.]
#       risk: Whoever reaches the brokers over the internet is cut off.
package rules.dms_public_access

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(instance, "public_ip_ids", "public_ip_ids gives the brokers public addresses") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	tf.is_set(instance, "public_ip_ids")
}

deny contains tf.finding(instance, "public_ip_id", "public_ip_id gives the broker a public address") if {
	some instance in input.resources.huaweicloud_dms_rabbitmq_instance
	tf.is_set(instance, "public_ip_id")
}

deny contains tf.finding(instance, "enable_publicip", "enable_publicip is true") if {
	some instance in input.resources.huaweicloud_dms_rocketmq_instance
	instance.values.enable_publicip == true
}

# An update binds these addresses, whatever enable_publicip says.
deny contains tf.finding(instance, "publicip_id", "publicip_id gives the brokers public addresses") if {
	some instance in input.resources.huaweicloud_dms_rocketmq_instance
	tf.is_set(instance, "publicip_id")
	not instance.values.enable_publicip
}

# With none of these, the resource switches public access off.
deny contains tf.finding(switch, argument, sprintf("%s switches public access on", [argument])) if {
	some switch in input.resources.huaweicloud_dms_kafka_instance_public_access_switch
	some argument in ["eip_address", "public_boundwidth", "publicip_id"]
	tf.is_set(switch, argument)
}

deny contains finding if some finding in addresses.bound("huaweicloud_dms_kafka_instance")

deny contains finding if some finding in addresses.bound("huaweicloud_dms_rabbitmq_instance")

deny contains finding if some finding in addresses.bound("huaweicloud_dms_rocketmq_instance")

deny contains finding if some finding in addresses.bound("huaweicloud_dms_instance")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_dms_kafka_instances",
	"huaweicloud_dms_rabbitmq_instances",
	"huaweicloud_dms_rocketmq_instance_nodes",
	"huaweicloud_dms_rocketmq_instances",
})
