# METADATA
# title: Trace files can be verified
# description: Without digest files, nobody can show that traces in the bucket were not changed or removed.
# custom:
#   id: cts-file-validation
#   severity: medium
#   fix: Set `validate_file = true`.
#   remedy: {set: {validate_file: true}}
package rules.cts_file_validation

import data.gate.tf

deny contains tf.finding(tracker, "validate_file", "validate_file is false or not set") if {
	some tracker in tf.resources({"huaweicloud_cts_tracker", "huaweicloud_cts_data_tracker"})
	tf.is_set(tracker, "bucket_name")
	not tracker.values.validate_file
}
