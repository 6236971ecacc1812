# METADATA
# title: GaussDB disks are encrypted
# description: Without a key, the database's files lie on its disks in clear.
# custom:
#   id: gaussdb-disk-encryption
#   severity: high
#   fix: Set `disk_encryption_id` to a KMS key. It can be set only when the instance is created.
package rules.gaussdb_disk_encryption

import data.gate.tf

deny contains tf.finding(instance, "disk_encryption_id", "disk_encryption_id is not set") if {
	some instance in input.resources.huaweicloud_gaussdb_instance
	not tf.is_set(instance, "disk_encryption_id")
}
