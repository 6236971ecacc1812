# METADATA
# title: Volumes are attached
# description: A volume that no server uses is still paid for, and keeps data that nobody watches.
# custom:
#   id: evs-unattached
#   severity: low
#   fix: Attach it with `server_id` or a `huaweicloud_compute_volume_attach`, or remove it.
package rules.evs_unattached

import data.gate.tf

deny contains tf.finding(volume, "server_id", "server_id is not set, and no attachment refers to the volume") if {
	some volume in input.resources.huaweicloud_evs_volume
	not tf.is_set(volume, "server_id")
	tf.referrers(volume, _attachments, "volume_id") == []
}

_attachments := {"huaweicloud_compute_volume_attach", "huaweicloud_bms_volume_attach"}
