# METADATA
# title: Functions run in a VPC
# description: >-
#   Outside a VPC, no security group or flow log covers the function's traffic, and it can reach only public
#   endpoints.
# custom:
#   id: fgs-no-vpc
#   severity: low
#   fix: >-
#     Set `vpc_id` and `network_id`, with an `agency` that may use the VPC. The function then needs a NAT gateway
#     to reach the internet.
package rules.fgs_no_vpc

import data.gate.tf

deny contains tf.finding(function, "vpc_id", "vpc_id is not set") if {
	some function in input.resources.huaweicloud_fgs_function
	not tf.is_set(function, "vpc_id")
}
