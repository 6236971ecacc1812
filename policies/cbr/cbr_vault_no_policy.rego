# METADATA
# title: Backup vaults have a policy
# description: A vault without a policy makes no backups until somebody starts one by hand.
# custom:
#   id: cbr-vault-no-policy
#   severity: medium
#   fix: Add a `policy` block with the `id` of a `huaweicloud_cbr_policy`.
package rules.cbr_vault_no_policy

import data.gate.tf

deny contains tf.finding(vault, "policy", "The vault has no backup policy") if {
	some vault in input.resources.huaweicloud_cbr_vault
	vault.values.protection_type == "backup"
	not tf.is_set(vault, "policy")
	not tf.is_set(vault, "policy_id")
}
