# METADATA
# title: RDS backups are kept long enough
# description: >-
#   Data that is damaged or deleted can be restored only while a backup from before still exists. An instance
#   that declares no strategy is left to the service's default, and is reported with low severity.
# custom:
#   id: rds-backup
#   severity: high
#   fix: Add a `backup_strategy` block with `keep_days` of at least `min_backup_days` (7 by default).
#   remedy:
#     - at: [backup_strategy.keep_days]
#       set: {.: {parameter: min_backup_days}}
#     - at: [backup_strategy]
#       add:
#         backup_strategy: {start_time: "18:00-19:00", keep_days: {parameter: min_backup_days}}
#       risk: If a longer retention was set outside the template, the older backups are deleted.
#   references:
#     - Huawei Config policy rds-instance-enable-backup
#   parameters: [min_backup_days]
package rules.rds_backup

import data.gate.tf

deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0 - strategy.keep_days) if {
	minimum := input.context.parameters.min_backup_days
	some instance in input.resources.huaweicloud_rds_instance
	some i, strategy in instance.values.backup_strategy
	strategy.keep_days < minimum
	message := sprintf("keep_days is %v, but backups must be kept for %v days", [strategy.keep_days, minimum])
}

deny contains tf.graded(instance, ["backup_strategy", i, "keep_days"], message, 0) if {
	some instance in input.resources.huaweicloud_rds_instance
	some i, _ in instance.values.backup_strategy
	not tf.is_set(instance, ["backup_strategy", i, "keep_days"])
	message := "keep_days is not set, which switches backups off"
}

deny contains finding if {
	some instance in input.resources.huaweicloud_rds_instance
	not tf.is_set(instance, "backup_strategy")
	finding := {
		"resource": instance.address,
		"path": ["backup_strategy"],
		"severity": "low",
		"message": "No backup_strategy is declared, so retention is left to the service",
	}
}
