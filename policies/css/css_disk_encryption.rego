# METADATA
# title: CSS disks are encrypted
# description: Indices hold a copy of the source data, and lie on the nodes' disks in clear.
# custom:
#   id: css-disk-encryption
#   severity: medium
#   fix: >-
#     When creating the cluster, add a `disk_encryption` block with `system_encrypted = "1"` and `system_cmk_id`.
#     It needs a provider newer than 1.72.1.
package rules.css_disk_encryption

import data.gate.tf

deny contains tf.finding(cluster, ["disk_encryption", 0, "system_encrypted"], message) if {
	some cluster in input.resources.huaweicloud_css_cluster
	tf.value(cluster, ["disk_encryption", 0, "system_encrypted"], "0") != "1"
	message := `system_encrypted is "0" or not set`
}
