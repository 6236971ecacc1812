# METADATA
# title: Idle console sessions end soon enough
# description: An unattended browser or a stolen cookie gives access for as long as the session lasts.
# custom:
#   id: iam-session-timeout
#   severity: low
#   fix: Set `session_timeout` to `max_idle_minutes` (60 by default) or less.
#   remedy: {set: {session_timeout: {parameter: max_idle_minutes}}}
#   parameters: [max_idle_minutes]
package rules.iam_session_timeout

import data.gate.tf
import data.huawei.iam

deny contains tf.finding(policy, "session_timeout", message) if {
	most := input.context.parameters.max_idle_minutes
	some policy in tf.resources(iam.login_policies)
	policy.values.session_timeout > most
	message := sprintf("session_timeout is %v minutes, over %v", [policy.values.session_timeout, most])
}

# The v5 policy has no default, so leaving it out cannot show a limit that is stricter than the usual hour.
deny contains tf.finding(policy, "session_timeout", message) if {
	most := input.context.parameters.max_idle_minutes
	most < 60
	some policy in tf.resources(iam.login_policies)
	tf.value(policy, "session_timeout", 0) == 0
	message := sprintf("session_timeout is not set, but must be %v minutes or less", [most])
}
