# METADATA
# title: DDS instances span availability zones
# description: Members of a replica set that share a zone fail together.
# custom:
#   id: dds-multi-az
#   severity: medium
#   fix: Name three different zones in `availability_zone`, separated by commas.
package rules.dds_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "availability_zone", sprintf("availability_zone names one zone: %q", [zones])) if {
	some instance in input.resources.huaweicloud_dds_instance
	zones := instance.values.availability_zone
	count({trim_space(zone) | some zone in split(zones, ",")}) < 2
}
