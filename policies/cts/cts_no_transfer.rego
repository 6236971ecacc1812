# METADATA
# title: Traces are kept outside CTS
# description: CTS itself keeps traces only briefly, and an intrusion is often found months later.
# custom:
#   id: cts-no-transfer
#   severity: medium
#   fix: Set `bucket_name`, or `lts_enabled = true`.
#   remedy: {set: {lts_enabled: true}}
package rules.cts_no_transfer

import data.gate.tf

deny contains tf.finding(tracker, [], "bucket_name is not set, and lts_enabled is false or not set") if {
	some tracker in input.resources.huaweicloud_cts_tracker
	not tf.is_set(tracker, "bucket_name")
	not tracker.values.lts_enabled
}
