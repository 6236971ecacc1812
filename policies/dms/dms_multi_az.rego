# METADATA
# title: Message brokers span availability zones
# description: Brokers that share a zone fail together, whatever the number of replicas.
# custom:
#   id: dms-multi-az
#   severity: low
#   fix: >-
#     List three zones in `availability_zones`; Kafka does not accept two. Changing them replaces an existing
#     instance.
package rules.dms_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "availability_zones", "availability_zones names one zone") if {
	some instance in tf.resources({
		"huaweicloud_dms_kafka_instance",
		"huaweicloud_dms_rabbitmq_instance",
		"huaweicloud_dms_rocketmq_instance",
	})
	count(instance.values.availability_zones) == 1
}

deny contains tf.ungraded(instance, "available_zones", "available_zones names one zone") if {
	some instance in tf.resources({"huaweicloud_dms_kafka_instance", "huaweicloud_dms_rabbitmq_instance"})
	count(instance.values.available_zones) == 1
}
