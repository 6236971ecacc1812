# METADATA
# title: DLI grants do not include every privilege, or the right to grant
# description: Such a user can drop the data, or hand it to anyone else without a change to the template.
# custom:
#   id: dli-broad-privileges
#   severity: high
#   fix: List only the privileges that the user needs, such as `SELECT` or `SUBMIT_JOB`.
package rules.dli_broad_privileges

import data.gate.tf

deny contains tf.graded(grant, "privileges", sprintf("privileges holds %q", [privilege]), privilege) if {
	some grant in tf.resources({"huaweicloud_dli_database_privilege", "huaweicloud_dli_permission"})
	some privilege in grant.values.privileges
	upper(privilege) in {"ALL", "GRANT", "GRANT_PRIVILEGE"}
}
