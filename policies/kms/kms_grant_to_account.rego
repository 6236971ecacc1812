# METADATA
# title: Keys are granted to users, not to whole accounts
# description: The other account then decides who may use the key, and you do not see to whom it passes that on.
# custom:
#   id: kms-grant-to-account
#   severity: medium
#   fix: Set `type = "user"` and name the user, or waive the rule for an account that you trust.
package rules.kms_grant_to_account

import data.gate.tf

deny contains tf.finding(grant, "type", `type is "domain"`) if {
	some grant in input.resources.huaweicloud_kms_grant
	grant.values.type == "domain"
	tf.is_set(grant, "grantee_principal")
}
