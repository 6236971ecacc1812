# METADATA
# title: DCS instances are backed up automatically
# description: >-
#   Replicas copy a flush or a bad write at once, so only a backup brings the data back. Single-node instances
#   cannot have one, and are not judged.
# custom:
#   id: dcs-backup
#   severity: medium
#   fix: >-
#     Add a `backup_policy` block with `backup_type = "auto"`, `save_days = 7`, the weekdays in `backup_at`, such as
#     `[1, 3, 5]`, and an hour in `begin_at`, such as `"02:00-03:00"`.
#   remedy:
#     - set: {backup_policy.backup_type: auto, backup_policy.save_days: 7}
#     - add:
#         backup_policy:
#           backup_type: auto
#           save_days: 7
#           backup_at: [1, 2, 3, 4, 5, 6, 7]
#           begin_at: "02:00-03:00"
package rules.dcs_backup

import data.gate.tf
import data.huawei.caches

deny contains tf.ungraded(instance, [], "There is no automatic backup policy") if {
	some instance in input.resources.huaweicloud_dcs_instance
	not _is_backed_up(instance)
	not caches.is_single_node(instance)
}

_is_backed_up(instance) if {
	tf.is_set(instance, "backup_policy")
	tf.value(instance, ["backup_policy", 0, "backup_type"], "auto") != "manual"
}

# The older spelling has the same arguments at the top level.
_is_backed_up(instance) if {
	tf.is_set(instance, "backup_at")
	tf.value(instance, "backup_type", "auto") != "manual"
}
