# METADATA
# title: GaussDB instances span availability zones
# description: Replicas that share a zone fail together.
# custom:
#   id: gaussdb-multi-az
#   severity: medium
#   fix: >-
#     Name three different zones in `availability_zone`, separated by commas. They can be set only when the
#     instance is created.
#   references:
#     - Huawei Config policy gaussdb-instance-multiple-az-check
package rules.gaussdb_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "availability_zone", sprintf("availability_zone names one zone: %q", [zones])) if {
	some instance in input.resources.huaweicloud_gaussdb_instance
	zones := instance.values.availability_zone
	count({trim_space(zone) | some zone in split(zones, ",")}) < 2
}
