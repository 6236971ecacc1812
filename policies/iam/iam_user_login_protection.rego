# METADATA
# title: Console users need a second factor
# description: A phished or reused password is otherwise enough to sign in.
# custom:
#   id: iam-user-login-protection
#   severity: high
#   fix: >-
#     Set `login_protect_verification_method` to `"vmfa"` once the user has bound a device, or to `"sms"` or
#     `"email"` together with `phone` or `email`. For a machine user, set `access_type = "programmatic"`.
#   references:
#     - Huawei Config policy mfa-enabled-for-iam-console-access
package rules.iam_user_login_protection

import data.gate.tf
import data.huawei.iam

deny contains tf.ungraded(user, _method, sprintf("The user has console access, and %s is not set", [_method])) if {
	some user in input.resources.huaweicloud_identity_user
	user.values.enabled
	iam.has_console_access(user)
	not tf.is_set(user, _method)
}

_method := "login_protect_verification_method"
