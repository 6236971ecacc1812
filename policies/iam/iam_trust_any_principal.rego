# METADATA
# title: Trust policies name who may assume the agency
# description: Any Huawei Cloud account can otherwise assume the agency and use its permissions.
# custom:
#   id: iam-trust-any-principal
#   severity: critical
#   fix: Name the accounts or services in `Principal`, or add a condition such as `g:PrincipalOrgId`.
package rules.iam_trust_any_principal

import data.gate.statements
import data.gate.tf

deny contains tf.graded(agency, "trust_policy", `The trust policy allows any principal ("*")`, extent) if {
	some agency in input.resources.huaweicloud_identity_trust_agency
	some statement in statements.allowing(tf.any_id(agency.values.trust_policy))
	statements.is_public(statement)
	extent := statements.public_extent(agency.values.trust_policy)
}
