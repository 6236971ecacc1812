# METADATA
# title: Groups are not given administrator roles
# description: >-
#   Every member, present and future, then controls the account or its permissions. The role is recognised by
#   the data source that looks it up, not by a literal ID.
# custom:
#   id: iam-group-admin
#   severity: high
#   fix: >-
#     Assign the policies of just the services that the group works with. Waive the rule for the administrators'
#     own group.
package rules.iam_group_admin

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(assignment, "role_id", sprintf("The group is given %q", [name]), name) if {
	some role in input.data_sources.huaweicloud_identity_role
	some assignment in tf.referrers(role, "huaweicloud_identity_group_role_assignment", "role_id")
	some argument in ["name", "display_name"]
	name := role.values[argument]
	iam.is_administrator(name)
}
