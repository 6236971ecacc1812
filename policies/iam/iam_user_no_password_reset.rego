# METADATA
# title: Preset passwords are changed at first login
# description: A preset password is known to whoever deployed it, and stays in the state file.
# custom:
#   id: iam-user-no-password-reset
#   severity: low
#   fix: >-
#     Leave `pwd_reset` out or true. On a `huaweicloud_identityv5_login_profile`, which needs a provider newer
#     than 1.72.1, set `password_reset_required = true`.
#   remedy:
#     set: {.: true}
#     risk: The user may have to change the password before logging in again.
package rules.iam_user_no_password_reset

import data.gate.tf
import data.huawei.iam

deny contains tf.ungraded(user, "pwd_reset", "pwd_reset is false") if {
	some user in input.resources.huaweicloud_identity_user
	user.values.pwd_reset == false
	tf.is_set(user, "password")
	iam.has_console_access(user)
}

deny contains tf.ungraded(profile, "password_reset_required", "password_reset_required is false or not set") if {
	some profile in input.resources.huaweicloud_identityv5_login_profile
	tf.is_set(profile, "password")
	not profile.values.password_reset_required
}
