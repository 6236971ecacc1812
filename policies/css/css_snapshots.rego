# METADATA
# title: CSS clusters take snapshots
# description: Replicas copy a deletion at once, so only a snapshot brings an index back.
# custom:
#   id: css-snapshots
#   severity: medium
#   fix: Add a `backup_strategy` block with `start_time`, `bucket`, `backup_path` and `agency`.
#   references:
#     - Huawei Config policy css-cluster-backup-available
package rules.css_snapshots

import data.gate.tf

deny contains tf.ungraded(cluster, "backup_strategy", message) if {
	some cluster in input.resources.huaweicloud_css_cluster
	not tf.is_set(cluster, "backup_strategy")
	not _has_snapshot_setting(cluster)
	message := "There is no backup_strategy block, and no enabled snapshot setting"
}

_has_snapshot_setting(cluster) if {
	some setting in tf.referrers(cluster, "huaweicloud_css_snapshot_setting", "cluster_id")
	setting.values.enable == "true"
}
