# METADATA
# title: Kafka topics are replicated
# description: With one replica, a partition is out of reach while its broker is down, and lost with its disk.
# custom:
#   id: kafka-topic-replicas
#   severity: low
#   fix: Leave `replicas` out, which gives 3. It can be set only when the topic is created.
#   remedy: {set: {replicas: 3}}
package rules.kafka_topic_replicas

import data.gate.tf

deny contains tf.finding(topic, "replicas", "replicas is 1") if {
	some topic in input.resources.huaweicloud_dms_kafka_topic
	topic.values.replicas == 1
}
