# METADATA
# title: Permissions go to groups, not to users
# description: Permissions given to one user are easily missed in a review, and stay when the person changes jobs.
# custom:
#   id: iam-user-direct-permissions
#   severity: low
#   fix: Give the permissions to a group, and make the user a member.
package rules.iam_user_direct_permissions

import data.gate.tf

deny contains tf.finding(assignment, "user_id", "Permissions are attached directly to a user") if {
	some assignment in tf.resources({
		"huaweicloud_identity_user_role_assignment",
		"huaweicloud_identityv5_policy_user_attach",
	})
}
