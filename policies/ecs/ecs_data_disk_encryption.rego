# METADATA
# title: Servers' data disks are encrypted
# description: An unencrypted disk can be read from any snapshot or backup of it, without access to a key.
# custom:
#   id: ecs-data-disk-encryption
#   severity: high
#   fix: >-
#     Set `kms_key_id` in each `data_disks` block. That replaces an existing server, so move its data first. In a
#     launch template, set `encrypted = true` and `cmk_id`.
#   references:
#     - Huawei Config policy volumes-encrypted-check
package rules.ecs_data_disk_encryption

import data.gate.tf

deny contains tf.graded(server, path, sprintf("data_disks[%d] has no kms_key_id", [i]), {"covers": ["size"]}) if {
	some server in input.resources.huaweicloud_compute_instance
	some i, _ in server.values.data_disks
	path := ["data_disks", i, "kms_key_id"]
	not tf.is_set(server, path)
}

deny contains tf.finding(template, path, sprintf("block_device_mappings[%d] is a data disk with no cmk_id", [i])) if {
	some template in input.resources.huaweicloud_compute_template
	some i, disk in template.values.template_data[0].block_device_mappings
	object.get(disk, ["attachment", 0, "boot_index"], -1) != 0
	path := ["template_data", 0, "block_device_mappings", i, "cmk_id"]
	not tf.is_set(template, path)
}

# The provider sends `encrypted = false` if it is left out, even beside a key.
deny contains tf.finding(template, path, sprintf("block_device_mappings[%d] has a key, but is not encrypted", [i])) if {
	some template in input.resources.huaweicloud_compute_template
	some i, disk in template.values.template_data[0].block_device_mappings
	object.get(disk, ["attachment", 0, "boot_index"], -1) != 0
	tf.is_set(template, ["template_data", 0, "block_device_mappings", i, "cmk_id"])
	path := ["template_data", 0, "block_device_mappings", i, "encrypted"]
	tf.value(template, path, false) != true
}

deny contains tf.graded(server, ["data_disks", i], message, {"covers": ["size"]}) if {
	some server in input.resources.huaweicloud_ecs_instance_v1
	some i, _ in server.values.data_disks
	message := sprintf("data_disks[%d] cannot take a key in this deprecated type", [i])
}
