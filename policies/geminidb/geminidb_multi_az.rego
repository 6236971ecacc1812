# METADATA
# title: GeminiDB instances span availability zones
# description: An instance in one zone is down for as long as that zone is.
# custom:
#   id: geminidb-multi-az
#   severity: medium
#   fix: >-
#     Name several zones in `availability_zone`, separated by commas. For a primary/standby Redis instance, give
#     `availability_zone_detail` two different zones. Zones can be set only when the instance is created.
#   references:
#     - Huawei Config policy gaussdb-nosql-deploy-in-single-az
package rules.geminidb_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "availability_zone", sprintf("availability_zone names one zone: %q", [zones])) if {
	some instance in tf.resources({"huaweicloud_geminidb_instance", "huaweicloud_gaussdb_redis_instance"})
	not _has_standby_elsewhere(instance)
	zones := instance.values.availability_zone
	_is_one_zone(zones)
}

deny contains tf.ungraded(instance, "availability_zone", sprintf("availability_zone names one zone: %q", [zones])) if {
	some instance in input.resources.huaweicloud_gaussdb_cassandra_instance
	zones := instance.values.availability_zone
	_is_one_zone(zones)
}

_is_one_zone(zones) if count({trim_space(zone) | some zone in split(zones, ",")}) < 2

_has_standby_elsewhere(instance) if {
	some detail in instance.values.availability_zone_detail
	detail.secondary_availability_zone != detail.primary_availability_zone
}
