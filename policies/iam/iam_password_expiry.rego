# METADATA
# title: Passwords expire
# description: A password that leaked unnoticed keeps working until it has to be changed.
# custom:
#   id: iam-password-expiry
#   severity: low
#   fix: Set `password_validity_period` to between 1 and 90 days.
#   remedy:
#     set: {password_validity_period: 90}
#     risk: Passwords that are older than 90 days expire, also those that programs use.
package rules.iam_password_expiry

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, _period, sprintf("%s is 0 or not set, so passwords never expire", [_period]), "*") if {
	some policy in tf.resources(iam.password_policies)
	tf.value(policy, _period, 0) == 0
}

deny contains tf.graded(policy, _period, message, extent) if {
	some policy in tf.resources(iam.password_policies)
	policy.values[_period] > 90
	message := sprintf("%s is %v days, over 90", [_period, policy.values[_period]])
	extent := policy.values[_period]
}

_period := "password_validity_period"
