# METADATA
# title: Groups are not given administrator roles
# description: >-
#   Every member, present and future, then controls the account or its permissions. The role is recognised by its
#   name, or by the data source that looks it up, but not by a literal ID.
# custom:
#   id: iam-group-admin
#   severity: high
#   fix: >-
#     Assign the policies of just the services that the group works with. Waive the rule for the administrators'
#     own group.
package rules.iam_group_admin

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(assignment, "role_id", sprintf("The group is given %q", [name]), extent) if {
	some [assignment, name] in iam.administrator_grants("huaweicloud_identity_group_role_assignment", "role_id")
	extent := {
		"role": name,
		"scope": iam.scope(assignment),
		"covers": ["domain_id", "enterprise_project_id", "project_id"],
	}
}

deny contains tf.graded(attachment, "policy_id", sprintf("The group is given %q", [name]), name) if {
	some [attachment, name] in iam.administrator_grants("huaweicloud_identityv5_policy_group_attach", "policy_id")
}

deny contains tf.graded(attachment, "policy_id", sprintf("The group is given %q", [name]), name) if {
	some attachment in input.resources.huaweicloud_identityv5_policy_group_attach
	name := iam.named_administrator(attachment)
}
