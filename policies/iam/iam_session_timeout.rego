# METADATA
# title: Idle console sessions end within an hour
# description: An unattended browser or a stolen cookie gives access for as long as the session lasts.
# custom:
#   id: iam-session-timeout
#   severity: low
#   fix: Set `session_timeout` to 60 minutes or less, or leave it out.
package rules.iam_session_timeout

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, "session_timeout", message, policy.values.session_timeout) if {
	some policy in tf.resources(iam.login_policies)
	policy.values.session_timeout > 60
	message := sprintf("session_timeout is %v minutes, over 60", [policy.values.session_timeout])
}
