# METADATA
# title: Users have either console or API access
# description: >-
#   A person's access keys bypass their second factor, and a machine's password is a way in that nobody watches.
# custom:
#   id: iam-user-dual-access
#   severity: low
#   fix: Set `access_type` to `"console"` for a person, or to `"programmatic"` for a machine.
package rules.iam_user_dual_access

import data.gate.tf

deny contains tf.ungraded(user, "access_type", `access_type is "default" or not set, which gives both`) if {
	some user in input.resources.huaweicloud_identity_user
	tf.value(user, "access_type", "") in {"", "default"}
}
