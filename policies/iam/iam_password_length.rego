# METADATA
# title: Passwords must be long
# description: Each character less makes a password many times quicker to guess. The default minimum is 8.
# custom:
#   id: iam-password-length
#   severity: medium
#   fix: Set `minimum_password_length` to `min_password_length` or more.
#   remedy: {set: {minimum_password_length: {parameter: min_password_length}}}
#   references:
#     - Huawei Config policy iam-password-policy
#   parameters: [min_password_length]
package rules.iam_password_length

import data.gate.tf

deny contains tf.graded(policy, "minimum_password_length", message, 0 - length) if {
	some policy in tf.resources(_policies)
	length := policy.values.minimum_password_length
	least := input.context.parameters.min_password_length
	length < least
	message := sprintf("minimum_password_length is %v, under %v", [length, least])
}

_policies := {
	"huaweicloud_identity_password_policy",
	"huaweicloud_identitycenter_password_policy",
	"huaweicloud_identityv5_password_policy",
}
