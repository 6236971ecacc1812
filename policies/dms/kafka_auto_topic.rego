# METADATA
# title: Kafka topics are created on purpose
# description: Any client, or any typing mistake, creates a topic that nobody sized or gave permissions.
# custom:
#   id: kafka-auto-topic
#   severity: low
#   fix: Remove `enable_auto_topic`, and declare each topic as a `huaweicloud_dms_kafka_topic`.
#   remedy:
#     set: {enable_auto_topic: false}
#     risk: Clients that use a topic which nobody has created fail.
package rules.kafka_auto_topic

import data.gate.tf

deny contains tf.finding(instance, "enable_auto_topic", "enable_auto_topic is true") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	instance.values.enable_auto_topic == true
}
