# METADATA
# title: Desktops' disks are encrypted
# description: A desktop's disks hold its user's documents and saved credentials.
# custom:
#   id: workspace-disk-encryption
#   severity: medium
#   fix: Set `kms_id` in `root_volume` and in each `data_volume`.
package rules.workspace_disk_encryption

import data.gate.tf

deny contains tf.graded(desktop, [kind, i, "kms_id"], sprintf("%s has no kms_id", [kind]), _any_size) if {
	some desktop in input.resources.huaweicloud_workspace_desktop
	some kind in ["root_volume", "data_volume"]
	some i, _ in desktop.values[kind]
	not tf.is_set(desktop, [kind, i, "kms_id"])
}

_any_size := {"covers": ["size"]}
