# METADATA
# title: Grants cannot be passed on
# description: The grantee can then give others the use of the key, without its owner being asked.
# custom:
#   id: kms-grant-delegation
#   severity: high
#   fix: Take `create-grant` out of `operations`.
#   remedy:
#     set: {operations: {without: [create-grant]}}
#     risk: The grantee can no longer make grants of the key.
package rules.kms_grant_delegation

import data.gate.tf

deny contains tf.graded(grant, "operations", `operations holds "create-grant"`, extent) if {
	some grant in input.resources.huaweicloud_kms_grant
	"create-grant" in grant.values.operations
	extent := {"operations": grant.values.operations, "to": [grantee | grantee := grant.values.grantee_principal]}
}
