# METADATA
# title: TaurusDB backups are kept long enough
# description: >-
#   Damage that is noticed after the last good backup has expired cannot be undone. Backups are on unless the
#   template says otherwise.
# custom:
#   id: taurusdb-backup
#   severity: high
#   fix: Set `keep_days` in `backup_strategy` to at least `min_backup_days` (7 by default).
#   remedy: {set: {.: {parameter: min_backup_days}}}
#   parameters: [min_backup_days]
package rules.taurusdb_backup

import data.gate.tf

deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0 - strategy.keep_days) if {
	minimum := input.context.parameters.min_backup_days
	some instance in input.resources.huaweicloud_taurusdb_instance
	some i, strategy in instance.values.backup_strategy
	strategy.keep_days < minimum
	message := sprintf("keep_days is %v, but backups must be kept for %v days", [strategy.keep_days, minimum])
}

deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0) if {
	some instance in input.resources.huaweicloud_taurusdb_instance
	some i, _ in instance.values.backup_strategy
	not tf.is_set(instance, ["backup_strategy", i, "keep_days"])
	message := "keep_days is not set, so the provider sends 0, which switches backups off"
}
