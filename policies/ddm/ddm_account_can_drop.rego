# METADATA
# title: DDM accounts that write data cannot drop tables
# description: An application's account with `DROP` turns an SQL injection into the loss of whole tables.
# custom:
#   id: ddm-account-can-drop
#   severity: medium
#   fix: Remove `DROP`, and change the schema with a separate account.
package rules.ddm_account_can_drop

import data.gate.tf

deny contains tf.ungraded(account, "permissions", `permissions holds "DROP" as well as access to rows`) if {
	some account in input.resources.huaweicloud_ddm_account
	"DROP" in account.values.permissions
	some permission in account.values.permissions
	permission in {"DELETE", "INSERT", "UPDATE"}
}
