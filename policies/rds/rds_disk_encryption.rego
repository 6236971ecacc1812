# METADATA
# title: RDS disks are encrypted
# description: Without a key, the database's files lie on its disks in clear.
# custom:
#   id: rds-disk-encryption
#   severity: high
#   fix: >-
#     Set `disk_encryption_id` in the `volume` block to a KMS key. An existing instance cannot be encrypted in
#     place: restore a backup to a new one.
#   references:
#     - Huawei Config policy rds-instances-enable-kms
package rules.rds_disk_encryption

import data.gate.tf

deny contains tf.graded(instance, ["volume", 0, "disk_encryption_id"], message, {"covers": ["size"]}) if {
	some instance in tf.resources({"huaweicloud_rds_instance", "huaweicloud_rds_read_replica_instance"})
	not tf.is_set(instance, ["volume", 0, "disk_encryption_id"])
	message := "volume.disk_encryption_id is not set"
}
