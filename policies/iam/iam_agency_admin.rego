# METADATA
# title: Agencies are not administrators
# description: >-
#   Whoever can assume the agency, another account or any server that it is given to, then controls the account
#   or its permissions.
# custom:
#   id: iam-agency-admin
#   severity: high
#   fix: Replace the role by the policies of just the services that the agency uses.
package rules.iam_agency_admin

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(agency, argument, sprintf("The agency holds %q", [role]), _extent(role)) if {
	some agency in input.resources.huaweicloud_identity_agency
	some argument in ["all_resources_roles", "domain_roles"]
	some role in agency.values[argument]
	iam.is_administrator(role)
}

deny contains tf.graded(agency, [block, i, "roles"], sprintf("The agency holds %q", [role]), _extent(role)) if {
	some agency in input.resources.huaweicloud_identity_agency
	some block in ["project_role", "enterprise_project_roles"]
	some i, grant in agency.values[block]
	some role in grant.roles
	iam.is_administrator(role)
}

deny contains tf.graded(agency, "policy_names", sprintf("The agency holds %q", [name]), name) if {
	some agency in tf.resources({"huaweicloud_identity_service_agency", "huaweicloud_identity_trust_agency"})
	some name in agency.values.policy_names
	iam.is_administrator(name)
}

deny contains tf.graded(attachment, "policy_id", sprintf("The agency holds %q", [name]), name) if {
	some attachment in input.resources.huaweicloud_identityv5_policy_agency_attach
	name := iam.named_administrator(attachment)
}

deny contains tf.graded(attachment, "policy_id", sprintf("The agency holds %q", [name]), name) if {
	some [attachment, name] in iam.administrator_grants("huaweicloud_identityv5_policy_agency_attach", "policy_id")
}

# Each of the agency's other roles that matters has a finding of its own.
_extent(role) := {"role": role, "covers": iam.agency_roles}
