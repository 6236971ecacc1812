# METADATA
# title: Permission sets do not hold administrator policies
# description: >-
#   Everyone who is assigned the permission set then controls each account that it is assigned in. A policy is
#   recognised by its name, or by the data source that looks it up.
# custom:
#   id: identitycenter-admin
#   severity: high
#   fix: >-
#     Attach the policies of just the services that its users work with. Waive the rule for the administrators' own
#     permission set.
package rules.identitycenter_admin

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(attachment, "policy_ids", sprintf("The permission set is given %q", [name]), name) if {
	some [attachment, name] in iam.administrator_grants(_attachments, "policy_ids")
}

deny contains tf.graded(attachment, "policy_ids", sprintf("The permission set is given %q", [name]), name) if {
	some attachment in tf.resources(_attachments)
	not _is_linked(attachment, ["policy_ids"])
	some i, name in attachment.values.policy_ids
	not _is_linked(attachment, ["policy_ids", i])
	iam.is_administrator(name)
}

_is_linked(attachment, path) if {
	iam.is_looked_up(attachment, "policy_ids")
	path in attachment.unknown
}

_attachments := {
	"huaweicloud_identitycenter_system_identity_policy_attachment",
	"huaweicloud_identitycenter_system_policy_attachment",
}
