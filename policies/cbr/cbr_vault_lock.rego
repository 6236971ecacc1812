# METADATA
# title: Backup vaults are locked
# description: Whoever takes over the account can delete the backups along with the data.
# custom:
#   id: cbr-vault-lock
#   severity: low
#   fix: >-
#     Set `locked = true`, but only when you are sure: a vault cannot be unlocked. It needs a provider newer than
#     1.72.1.
#   remedy:
#     set: {locked: true}
#     risk: A vault cannot be unlocked again.
package rules.cbr_vault_lock

import data.gate.tf

deny contains tf.finding(vault, "locked", "locked is false or not set") if {
	some vault in input.resources.huaweicloud_cbr_vault
	not vault.values.locked
}
