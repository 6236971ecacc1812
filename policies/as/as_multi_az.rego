# METADATA
# title: Scaling groups span availability zones
# description: A group in one zone loses every instance with that zone, and cannot replace them.
# custom:
#   id: as-multi-az
#   severity: medium
#   fix: List at least two zones in `availability_zones`.
package rules.as_multi_az

import data.gate.tf

deny contains tf.ungraded(group, "availability_zones", "availability_zones is not set") if {
	some group in input.resources.huaweicloud_as_group
	not tf.is_set(group, "availability_zones")
	not tf.is_set(group, "available_zones")
}

deny contains tf.ungraded(group, argument, sprintf("%s lists only one zone", [argument])) if {
	some group in input.resources.huaweicloud_as_group
	some argument in ["availability_zones", "available_zones"]
	count(group.values[argument]) == 1
}
