# METADATA
# title: Resource shares stay inside the organization
# description: One mistyped account ID is enough to offer the resources to a stranger.
# custom:
#   id: ram-external-principals
#   severity: medium
#   fix: Set `allow_external_principals = false`, unless the share is meant for an account outside the organization.
#   remedy:
#     set: {allow_external_principals: false}
#     risk: Accounts outside the organization can no longer be in the share.
package rules.ram_external_principals

import data.gate.tf

deny contains tf.finding(share, "allow_external_principals", message) if {
	some share in input.resources.huaweicloud_ram_resource_share
	share.values.allow_external_principals == true
	message := "allow_external_principals is true, which is the default"
}
