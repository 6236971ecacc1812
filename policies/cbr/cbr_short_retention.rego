# METADATA
# title: CBR backups are kept long enough
# description: >-
#   Damage that is noticed after the last good backup has expired cannot be undone. With no limit set, backups
#   are kept for ever.
# custom:
#   id: cbr-short-retention
#   severity: medium
#   fix: >-
#     Raise `time_period` or `backup_quantity` to at least `min_backup_days` (7 by default), or add
#     `long_term_retention` to the quantity.
#   remedy: {set: {.: {parameter: min_backup_days}}}
#   parameters: [min_backup_days]
package rules.cbr_short_retention

import data.gate.tf

deny contains tf.graded(policy, "time_period", message, 0 - days) if {
	minimum := input.context.parameters.min_backup_days
	some policy in input.resources.huaweicloud_cbr_policy
	days := policy.values.time_period
	days > 0
	days < minimum
	message := sprintf("time_period is %v, but backups must be kept for %v days", [days, minimum])
}

deny contains tf.graded(policy, "backup_quantity", message, 0 - quantity) if {
	minimum := input.context.parameters.min_backup_days
	some policy in input.resources.huaweicloud_cbr_policy
	not tf.is_set(policy, "long_term_retention")
	quantity := policy.values.backup_quantity
	quantity > 0
	quantity < minimum
	message := sprintf("backup_quantity is %v, but %v backups must be kept", [quantity, minimum])
}
