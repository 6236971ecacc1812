# METADATA
# title: Passwords must mix kinds of characters
# description: With the default of two kinds, a dictionary word and a digit are accepted.
# custom:
#   id: iam-password-complexity
#   severity: medium
#   fix: >-
#     Set `password_char_combination` to 3 or 4. In Identity Center, set at least three of the `require_` arguments
#     to true.
#   remedy:
#     - at: [password_char_combination]
#       set: {password_char_combination: 3}
#     - types: [huaweicloud_identitycenter_password_policy]
#       set: {require_lowercase_characters: true, require_uppercase_characters: true, require_numbers: true}
#   references:
#     - Huawei Config policy iam-password-policy
package rules.iam_password_complexity

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, "password_char_combination", message, 0 - kinds) if {
	some policy in tf.resources(iam.password_policies)
	kinds := policy.values.password_char_combination
	kinds < 3
	message := sprintf("password_char_combination is %v, under 3", [kinds])
}

deny contains tf.graded(policy, [], sprintf("%v kinds of character are required, under 3", [kinds]), 0 - kinds) if {
	some policy in input.resources.huaweicloud_identitycenter_password_policy
	kinds := count([switch |
		some switch in ["require_lowercase_characters", "require_numbers", "require_symbols", "require_uppercase_characters"]
		tf.value(policy, switch, true) == true
	])
	kinds < 3
}
