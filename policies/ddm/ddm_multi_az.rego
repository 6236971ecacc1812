# METADATA
# title: DDM instances span availability zones
# description: Every query passes through DDM, so the loss of its one zone cuts off all the databases behind it.
# custom:
#   id: ddm-multi-az
#   severity: medium
#   fix: List at least two `availability_zones`, with at least two nodes.
package rules.ddm_multi_az

import data.gate.tf

deny contains tf.ungraded(instance, "availability_zones", "availability_zones names one zone") if {
	some instance in input.resources.huaweicloud_ddm_instance
	count(instance.values.availability_zones) == 1
}
