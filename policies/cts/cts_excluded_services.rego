# METADATA
# title: Traces of every service are transferred
# description: >-
#   What was done with an excluded service, such as each use of a KMS key, is missing from the lasting record.
# custom:
#   id: cts-excluded-services
#   severity: low
#   fix: Remove `exclude_service`.
#   remedy: {remove: [exclude_service]}
package rules.cts_excluded_services

import data.gate.tf

deny contains tf.graded(tracker, "exclude_service", sprintf("Traces of %s are left out", [service]), service) if {
	some tracker in input.resources.huaweicloud_cts_tracker
	some service in tracker.values.exclude_service
}
