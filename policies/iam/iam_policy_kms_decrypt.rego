# METADATA
# title: Custom policies do not allow decryption with every key
# description: >-
#   The holder can then read whatever any key in the account protects, so that separate keys separate nothing.
# custom:
#   id: iam-policy-kms-decrypt
#   severity: high
#   fix: Name the keys in `Resource`, as in `KMS:*:*:KeyId:ID`.
#   references:
#     - Huawei Config policy iam-customer-policy-blocked-kms-actions
package rules.iam_policy_kms_decrypt

import data.gate.statements
import data.gate.tf
import data.huawei.iam

deny contains tf.graded(policy, argument, sprintf("The policy allows %s on every key", [granted[0]]), extent) if {
	some type, argument in iam.documents
	some policy in input.resources[type]
	some statement in statements.allowing(tf.any_id(policy.values[argument]))
	_has_every_key(statement)
	not _selects_keys(statement)
	granted := [action | some action in _decrypting; statements.covers(statement, action)]
	extent := statements.extent_in(tf.any_id(policy.values[argument]), statement, granted)
}

_decrypting := [
	"kms:cmk:decrypt", "kms:dek:decrypt", "kms:cmk:crypto", "kms:dek:crypto",
	"kms:cmk:decryptData", "kms:cmk:decryptDataKey",
]

_has_every_key(statement) if statements.values(statement, "Resource") == []

_has_every_key(statement) if {
	some resource in statements.values(statement, "Resource")
	is_string(resource)
	regex.match(`(?i)^((kms|\*):(.*:)?(KeyId)?|kms)?[*?]*\*[*?]*$`, resource)
}

_selects_keys(statement) if {
	some condition in statements.conditions(statement)
	regex.match(`^(resourcetag/|enterpriseprojectid|kms:(requestalias|resourcealiases))`, condition.key)
	not regex.match(`not|ifexists|null|forallvalues`, condition.operator)
	every value in condition.values {
		not regex.match(`^(alias/)?[*?]*\*[*?]*$`, value)
	}
}
