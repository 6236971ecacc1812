# METADATA
# title: Repeated failed logins lock the user out
# description: Each attempt allowed before the lockout is one more guess at the password.
# custom:
#   id: iam-login-lockout
#   severity: low
#   fix: >-
#     Set `login_failed_times` to 5 or less, or leave it out. If `min_lockout_minutes` is over 15, set
#     `lockout_duration` to that or more.
#   remedy:
#     - at: [login_failed_times]
#       set: {login_failed_times: 5}
#     - at: [lockout_duration]
#       set: {lockout_duration: {parameter: min_lockout_minutes}}
#   parameters: [min_lockout_minutes]
package rules.iam_login_lockout

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, "login_failed_times", message, policy.values.login_failed_times) if {
	some policy in tf.resources(iam.login_policies)
	policy.values.login_failed_times > 5
	message := sprintf("login_failed_times is %v, over 5", [policy.values.login_failed_times])
}

deny contains tf.finding(policy, "lockout_duration", message) if {
	least := input.context.parameters.min_lockout_minutes
	least > 15 # the provider's default
	some policy in tf.resources(iam.login_policies)
	tf.value(policy, "lockout_duration", 0) < least
	message := sprintf("lockout_duration is not set to %v minutes or more", [least])
}
