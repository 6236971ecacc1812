# METADATA
# title: Users are not made administrators
# description: >-
#   One person's password or access key then controls the account. Membership of the built-in group `admin` counts
#   too. A role is recognised by its name, or by the data source that looks it up.
# custom:
#   id: iam-user-admin
#   severity: high
#   fix: >-
#     Put the user in a group that has the policies of just the services that they work with. Waive the rule for the
#     account's administrators.
package rules.iam_user_admin

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(assignment, "role_id", sprintf("The user is given %q", [name]), extent) if {
	some [assignment, name] in iam.administrator_grants("huaweicloud_identity_user_role_assignment", "role_id")
	extent := {"role": name, "scope": [id | id := tf.value(assignment, "enterprise_project_id", "(unknown)")]}
}

deny contains tf.graded(attachment, "policy_id", sprintf("The user is given %q", [name]), name) if {
	some [attachment, name] in iam.administrator_grants("huaweicloud_identityv5_policy_user_attach", "policy_id")
}

deny contains tf.graded(attachment, "policy_id", sprintf("The user is given %q", [name]), name) if {
	some attachment in input.resources.huaweicloud_identityv5_policy_user_attach
	name := iam.named_administrator(attachment)
}

deny contains tf.finding(membership, argument, `The users join the account's group "admin"`) if {
	some group in input.data_sources.huaweicloud_identity_group
	group.values.name == "admin"
	some type, argument in _memberships
	some membership in tf.referrers(group, type, argument)
}

# The built-in group can be imported.
deny contains tf.finding(membership, argument, `The users join the account's group "admin"`) if {
	some kind, name in {"huaweicloud_identity_group": "name", "huaweicloud_identityv5_group": "group_name"}
	some group in input.resources[kind]
	group.values[name] == "admin"
	some type, argument in _memberships
	some membership in tf.referrers(group, type, argument)
}

# Only a plan has what a data source lists, so in a template this is undecided.
deny contains tf.finding(membership, argument, `The users join the account's group "admin"`) if {
	some lookup in input.data_sources.huaweicloud_identity_groups
	tf.value(lookup, "name", "") in {"", "admin"}
	some type, argument in _memberships
	some membership in tf.referrers(lookup, type, argument)
	some group in lookup.values.groups
	group.name == "admin"
	group.id == membership.values[argument]
}

deny contains tf.finding(membership, argument, `The users join the account's group "admin"`) if {
	some lookup in input.data_sources.huaweicloud_identityv5_groups
	some type, argument in _memberships
	some membership in tf.referrers(lookup, type, argument)
	some group in lookup.values.groups
	group.group_name == "admin"
	group.group_id == membership.values[argument]
}

deny contains tf.finding(conversion, path, `The users join the account's group "admin"`) if {
	some conversion in input.resources.huaweicloud_identity_provider_conversion
	some i, j
	conversion.values.conversion_rules[i].local[j].group == "admin"
	path := ["conversion_rules", i, "local", j, "group"]
}

deny contains tf.finding(mapping, "mapping_rules", `The users join the account's group "admin"`) if {
	some mapping in input.resources.huaweicloud_identity_provider_mapping
	json.is_valid(tf.any_id(mapping.values.mapping_rules))
	some rule in json.unmarshal(tf.any_id(mapping.values.mapping_rules))
	some local in rule.local
	_names_admin(local)
}

_names_admin(local) if local.group.name == "admin"

# This key takes a name, or a list of names as JSON text.
_names_admin(local) if regex.match(`^admin$|"admin"`, sprintf("%v", [local.groups]))

_memberships := {
	"huaweicloud_identity_group_membership": "group",
	"huaweicloud_identityv5_group_membership": "group_id",
}
