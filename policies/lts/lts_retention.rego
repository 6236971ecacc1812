# METADATA
# title: Logs are kept long enough
# description: An intrusion is often found months later, when short-lived logs of it are gone.
# custom:
#   id: lts-retention
#   severity: medium
#   fix: >-
#     Set `ttl_in_days` to at least `min_log_days` (180 by default). On a stream, leave it out to inherit the
#     group's.
#   remedy: {set: {ttl_in_days: {parameter: min_log_days}}}
#   parameters: [min_log_days]
package rules.lts_retention

import data.gate.tf

deny contains tf.graded(logs, "ttl_in_days", message, 0 - days) if {
	minimum := input.context.parameters.min_log_days
	some logs in tf.resources({"huaweicloud_lts_group", "huaweicloud_lts_stream"})
	days := logs.values.ttl_in_days
	days > 0 # -1 makes a stream inherit from its group
	days < minimum
	message := sprintf("ttl_in_days is %v, but logs must be kept for %v days", [days, minimum])
}
