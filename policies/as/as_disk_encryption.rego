# METADATA
# title: Scaled instances' data disks are encrypted
# description: Every instance gets an unencrypted disk, which can be read from any snapshot or backup of it.
# custom:
#   id: as-disk-encryption
#   severity: medium
#   fix: Set `kms_id` on each `DATA` disk.
package rules.as_disk_encryption

import data.gate.tf

deny contains tf.graded(configuration, path, sprintf("disk[%d] is a DATA disk with no kms_id", [j]), _any_size) if {
	some configuration in input.resources.huaweicloud_as_configuration
	some i, instance in configuration.values.instance_config

	# A configuration that copies an instance ignores its own disks.
	not tf.is_set(configuration, ["instance_config", i, "instance_id"])
	some j, disk in instance.disk
	disk.disk_type == "DATA"
	path := ["instance_config", i, "disk", j, "kms_id"]
	not tf.is_set(configuration, path)
}

_any_size := {"covers": ["size"]}
