# METADATA
# title: Kafka and RabbitMQ disks are encrypted
# description: Retained messages lie on the brokers' disks in clear.
# custom:
#   id: dms-disk-encryption
#   severity: medium
#   fix: >-
#     Set `disk_encrypted_enable = true` and `disk_encrypted_key`, which need a provider newer than 1.72.1.
#     Changing them replaces an existing instance.
package rules.dms_disk_encryption

import data.gate.tf

deny contains tf.finding(instance, "disk_encrypted_enable", "disk_encrypted_enable is false or not set") if {
	some instance in tf.resources({"huaweicloud_dms_kafka_instance", "huaweicloud_dms_rabbitmq_instance"})
	not instance.values.disk_encrypted_enable
}
