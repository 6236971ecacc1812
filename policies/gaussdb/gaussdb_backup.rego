# METADATA
# title: GaussDB backups are kept long enough
# description: >-
#   Damage that is noticed after the last good backup has expired cannot be undone. Backups are on unless the
#   template says otherwise.
# custom:
#   id: gaussdb-backup
#   severity: high
#   fix: Set `keep_days` in `backup_strategy` to at least `min_backup_days` (7 by default).
#   remedy: {set: {.: {parameter: min_backup_days}}}
#   references:
#     - Huawei Config policy gaussdb-instance-enable-backup
#   parameters: [min_backup_days]
package rules.gaussdb_backup

import data.gate.tf

deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0 - strategy.keep_days) if {
	minimum := input.context.parameters.min_backup_days
	some instance in input.resources.huaweicloud_gaussdb_instance
	some i, strategy in instance.values.backup_strategy
	strategy.keep_days < minimum
	message := sprintf("keep_days is %v, but backups must be kept for %v days", [strategy.keep_days, minimum])
}

# The first apply leaves it to the service. The next one sees a difference, and sends 0.
deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0) if {
	some instance in input.resources.huaweicloud_gaussdb_instance
	some i, _ in instance.values.backup_strategy
	not tf.is_set(instance, ["backup_strategy", i, "keep_days"])
	message := "keep_days is not set, so an update sends 0, which switches backups off"
}
