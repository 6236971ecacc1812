# METADATA
# title: Recent passwords cannot be used again
# description: Users who must change a password otherwise go back to one that may have leaked.
# custom:
#   id: iam-password-reuse
#   severity: low
#   fix: Set `number_of_recent_passwords_disallowed`, or `password_reuse_prevention` on the v5 policy, to 5 or more.
#   remedy: {set: {.: 5}}
package rules.iam_password_reuse

import data.gate.tf

deny contains tf.graded(policy, argument, sprintf("%s is %v, under 5", [argument, remembered]), 0 - remembered) if {
	some type, argument in {
		"huaweicloud_identity_password_policy": "number_of_recent_passwords_disallowed",
		"huaweicloud_identityv5_password_policy": "password_reuse_prevention",
	}
	some policy in input.resources[type]
	remembered := policy.values[argument]
	remembered < 5
}
