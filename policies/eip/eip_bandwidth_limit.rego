# METADATA
# title: EIP bandwidth stays under the ceiling
# description: Bandwidth is charged by size, and bounds how fast data can be taken out.
# custom:
#   id: eip-bandwidth-limit
#   severity: low
#   fix: Lower `bandwidth.size` to `max_eip_bandwidth` or less.
#   remedy:
#     set: {.: {parameter: max_eip_bandwidth}}
#     risk: Traffic above the new limit is dropped.
#   requires: [max_eip_bandwidth]
#   parameters: [max_eip_bandwidth]
package rules.eip_bandwidth_limit

import data.gate.tf

deny contains tf.graded(eip, ["bandwidth", i, "size"], message, bandwidth.size) if {
	some eip in input.resources.huaweicloud_vpc_eip
	some i, bandwidth in eip.values.bandwidth
	ceiling := input.context.parameters.max_eip_bandwidth
	bandwidth.size > ceiling
	message := sprintf("The bandwidth is %v Mbit/s, over the ceiling of %v", [bandwidth.size, ceiling])
}
