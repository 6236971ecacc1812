# METADATA
# title: DDS disks are encrypted
# description: Without a key, the collections lie on the instance's disks in clear.
# custom:
#   id: dds-disk-encryption
#   severity: high
#   fix: Set `disk_encryption_id` to a KMS key. It can be set only when the instance is created.
package rules.dds_disk_encryption

import data.gate.tf

deny contains tf.finding(instance, "disk_encryption_id", "disk_encryption_id is not set") if {
	some instance in input.resources.huaweicloud_dds_instance
	not tf.is_set(instance, "disk_encryption_id")
}
