# METADATA
# title: CTS trackers are enabled
# description: While a tracker is disabled, operations leave no trace to investigate.
# custom:
#   id: cts-tracker-disabled
#   severity: high
#   fix: Remove `enabled`, or set it to true.
#   remedy: {set: {enabled: true}}
package rules.cts_tracker_disabled

import data.gate.tf

deny contains tf.finding(tracker, "enabled", "enabled is false") if {
	some tracker in tf.resources({"huaweicloud_cts_tracker", "huaweicloud_cts_data_tracker"})
	tracker.values.enabled == false
}
