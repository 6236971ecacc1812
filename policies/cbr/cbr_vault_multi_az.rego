# METADATA
# title: Backup vaults span availability zones
# description: Backups in one zone may be out of reach in the very outage that calls for them.
# custom:
#   id: cbr-vault-multi-az
#   severity: low
#   fix: Set `is_multi_az = true` on new vaults. Changing it replaces an existing vault, and its backups are lost.
#   remedy: {set: {is_multi_az: true}}
package rules.cbr_vault_multi_az

import data.gate.tf

deny contains tf.finding(vault, "is_multi_az", "is_multi_az is false or not set") if {
	some vault in input.resources.huaweicloud_cbr_vault
	not vault.values.is_multi_az
}
