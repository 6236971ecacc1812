# METADATA
# title: What the IAM rules share
package huawei.iam

import data.gate.tf

# The argument that holds a custom policy's document, by type. A huaweicloud_identity_role is such a policy.
documents := {
	"huaweicloud_identity_role": "policy",
	"huaweicloud_identitycenter_custom_policy_attachment": "custom_policy",
	"huaweicloud_identitycenter_custom_role_attachment": "custom_role",
	"huaweicloud_identityv5_policy": "policy_document",
}

password_policies := {"huaweicloud_identity_password_policy", "huaweicloud_identityv5_password_policy"}

login_policies := {"huaweicloud_identity_login_policy", "huaweicloud_identityv5_login_policy"}

# The system roles that administer the whole account, by the name that the API uses.
administrators := {
	"te_admin": "Tenant Administrator",
	"secu_admin": "Security Administrator",
	"system_all_1001": "FullAccess",
}

has_console_access(user) if not tf.is_set(user, "access_type")

has_console_access(user) if user.values.access_type != "programmatic"

is_administrator(role) if role in administrators

is_administrator(role) if role in object.keys(administrators)

is_administrator(role) if regex.match(`^(IAM ?)?(Administrator|Full) ?Access(Policy)?$`, role)

is_every_action(action) if regex.match(`^\*+(:\**){0,2}$`, action)

# Each resource of these types whose argument refers to an administrator's role or its lookup, with the role's name.
administrator_grants(types, argument) := _named_grants(types, argument) | _picked_grants(types, argument)

_named_grants(types, argument) := {[grant, name] |
	some [lookup, name] in _administrator_lookups
	some grant in tf.referrers(lookup, types, argument)
}

# Only a plan has what a data source lists. In a template, a pick from a list that may hold such a role is undecided.
_picked_grants(types, argument) := {[grant, name] |
	some type, listing in _listings
	some lookup in input.data_sources[type]
	not _lists_no_administrator(lookup, type)
	some grant in tf.referrers(lookup, types, argument)
	some role in lookup.values[listing.list]
	name := role[listing.name]
	is_administrator(name)
	_holds(grant.values[argument], role[listing.id])
}

_listings := {
	"huaweicloud_identity_permissions": {"list": "permissions", "id": "id", "name": "name"},
	"huaweicloud_identity_roles": {"list": "roles", "id": "id", "name": "display_name"},
	"huaweicloud_identityv5_policies": {"list": "policies", "id": "policy_id", "name": "policy_name"},
}

_lists_no_administrator(lookup, "huaweicloud_identity_permissions") if lookup.values.type == "custom"

_lists_no_administrator(lookup, "huaweicloud_identity_permissions") if _is_other_service(lookup.values.catalog)

_lists_no_administrator(lookup, "huaweicloud_identity_permissions") if _matches_no_administrator(lookup.values.name)

# That is a failure already.
_lists_no_administrator(lookup, "huaweicloud_identity_permissions") if is_administrator(lookup.values.name)

_lists_no_administrator(lookup, "huaweicloud_identity_roles") if _is_other_service(lookup.values.catalog)

_lists_no_administrator(lookup, "huaweicloud_identity_roles") if {
	some argument in ["name", "display_name"]
	_matches_no_administrator(lookup.values[argument])
}

_lists_no_administrator(lookup, "huaweicloud_identityv5_policies") if lookup.values.policy_type == "custom"

_is_other_service(catalog) if not upper(catalog) in {"", "BASE", "IAM"}

# A filter also finds the names that it is a part of.
_matches_no_administrator(filter) if not contains(_administrator_names, lower(filter))

_administrator_names := concat("|", [
	"te_admin|tenant administrator|secu_admin|security administrator|system_all_1001|full access",
	"iam administratoraccesspolicy|iamadministratoraccesspolicy|iam fullaccesspolicy|iamfullaccesspolicy",
])

_holds(value, id) if value == id

_holds(value, id) if id in value

# The arguments in which an agency lists its roles.
agency_roles := ["all_resources_roles", "domain_roles", "enterprise_project_roles", "project_role"]

# Where a role's assignment holds, as an extent. Read within a comprehension, an unknown ID adds no undecided finding.
scope(assignment) := [places | places := _places(assignment)]

_places(assignment) := "*" if {
	assignment.values.project_id == "all"
} else := places if {
	places := [sprintf("%s=%v", [argument, tf.value(assignment, argument, "(unknown)")]) |
		some argument in ["domain_id", "project_id", "enterprise_project_id"]
		tf.is_set(assignment, argument)
	]
	places != []
} else := "(unknown)"

# The policy that an attachment gives by a literal name, if it is an administrator's.
named_administrator(attachment) := attachment.values.policy_id if {
	not is_looked_up(attachment, "policy_id")
	is_administrator(attachment.values.policy_id)
}

# Whether the argument refers to a policy of the stack, or to a lookup of one. Any other link may yield any name.
is_looked_up(attachment, argument) if {
	some link in attachment.refs[argument]
	regex.match(`^huaweicloud_identity(v5)?_(roles?|custom_role|permissions|policy|policies)$`, link.type)
}

_administrator_lookups contains [role, name] if {
	some role in input.data_sources.huaweicloud_identity_role
	some argument in ["name", "display_name"]
	name := role.values[argument]
	is_administrator(name)
}

# The lookup takes the one role whose display name has this text in it.
_administrator_lookups contains [role, name] if {
	some role in input.data_sources.huaweicloud_identity_role
	filter := role.values.display_name
	filter != ""
	not is_administrator(filter)
	some name in administrators
	contains(lower(name), lower(filter))
}

_administrator_lookups contains [roles, roles.values.name] if {
	some roles in input.data_sources.huaweicloud_identity_permissions
	is_administrator(roles.values.name)
}

# A resource may be an imported one, whose document the template need not repeat truly.
_administrator_lookups contains [policy, name] if {
	some type in ["huaweicloud_identity_role", "huaweicloud_identityv5_policy"]
	some policy in input.resources[type]
	name := policy.values.name
	is_administrator(name)
}
