# METADATA
# title: ModelArts is not opened to every user of the account
# description: >-
#   Every IAM user, present and future, can then act with the agency's permissions, or reach the workspace's data
#   and models.
# custom:
#   id: modelarts-all-users
#   severity: medium
#   fix: Authorize each user by ID. Give a workspace `auth_type = "internal"` with `grants`, or `"private"`.
package rules.modelarts_all_users

import data.gate.tf

deny contains tf.finding(authorization, "user_id", `user_id is "all-users"`) if {
	some authorization in input.resources.huaweicloud_modelarts_authorization
	tf.any_id(authorization.values.user_id) == "all-users"
}

deny contains tf.ungraded(workspace, "auth_type", `auth_type is "public", which is the default`) if {
	some workspace in input.resources.huaweicloud_modelarts_workspace
	lower(tf.value(workspace, "auth_type", "")) in {"", "public"}
}
