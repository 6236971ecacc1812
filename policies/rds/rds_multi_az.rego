# METADATA
# title: RDS instances have a standby in another zone
# description: Without a standby elsewhere, the database is down for as long as its node or its zone is.
# custom:
#   id: rds-multi-az
#   severity: medium
#   fix: >-
#     Choose a primary/standby flavor, set `ha_replication_mode`, and list two different zones in
#     `availability_zone`.
#   references:
#     - Huawei Config policy rds-instance-multi-az-support
package rules.rds_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "ha_replication_mode", message) if {
	some instance in input.resources.huaweicloud_rds_instance
	not tf.is_set(instance, "ha_replication_mode")
	message := "ha_replication_mode is not set, so there is no standby"
}

deny contains tf.ungraded(instance, "availability_zone", sprintf("availability_zone names one zone: %v", [zones])) if {
	some instance in input.resources.huaweicloud_rds_instance
	tf.is_set(instance, "ha_replication_mode")
	zones := instance.values.availability_zone
	count({zone | some zone in zones}) < 2
}
