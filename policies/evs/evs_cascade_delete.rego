# METADATA
# title: Deleting a volume does not delete its snapshots
# description: With `cascade`, one mistaken destroy takes the volume and every snapshot of it.
# custom:
#   id: evs-cascade-delete
#   severity: low
#   fix: Remove `cascade`, or set it to false.
#   remedy: {set: {cascade: false}}
package rules.evs_cascade_delete

import data.gate.tf

deny contains tf.finding(volume, "cascade", "cascade is true") if {
	some volume in tf.resources({
		"huaweicloud_blockstorage_volume_v2",
		"huaweicloud_evs_volume",
		"huaweicloud_evsv3_volume",
	})
	volume.values.cascade
}
