# METADATA
# title: EIPs are in use
# description: An idle EIP is charged for, and can be bound to anything later without a review.
# custom:
#   id: eip-unbound
#   severity: low
#   fix: Bind it, or remove it. Waive the rule for an address that another stack uses.
#   references:
#     - Huawei Config policy eip-unbound-check
package rules.eip_unbound

import data.gate.tf

deny contains tf.finding(eip, [], "No resource refers to the EIP") if {
	some eip in input.resources.huaweicloud_vpc_eip
	not tf.is_set(eip, ["publicip", 0, "port_id"])
	count(eip.referrers) == 0
}
