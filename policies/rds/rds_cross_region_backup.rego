# METADATA
# title: RDS backups are copied to another region
# description: Backups that stay in the instance's region are out of reach when that region is.
# custom:
#   id: rds-cross-region-backup
#   severity: low
#   fix: Add a `huaweicloud_rds_cross_region_backup_strategy` for the instance.
package rules.rds_cross_region_backup

import data.gate.tf

deny contains tf.finding(instance, [], "No huaweicloud_rds_cross_region_backup_strategy refers to the instance") if {
	some instance in input.resources.huaweicloud_rds_instance
	tf.referrers(instance, "huaweicloud_rds_cross_region_backup_strategy", "instance_id") == []
}
