# METADATA
# title: Load balancers are private unless meant to be public
# description: A public address exposes every listener to the internet, so each one should be a decision.
# custom:
#   id: elb-public
#   severity: low
#   fix: >-
#     Remove the EIP or IPv6 bandwidth from an internal load balancer. Waive the rule for one that serves the
#     public.
#   references:
#     - Huawei Config policy elb-loadbalancers-no-public-ip
package rules.elb_public

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(balancer, argument, sprintf("%s is set, so the load balancer is public", [argument])) if {
	some balancer in input.resources.huaweicloud_elb_loadbalancer
	some argument in ["ipv4_eip_id", "iptype", "ipv6_bandwidth_id"]
	tf.is_set(balancer, argument)
}

deny contains tf.finding(balancer, [], sprintf("%s binds an EIP to the load balancer", [binding.address])) if {
	some balancer in tf.resources({"huaweicloud_elb_loadbalancer", "huaweicloud_lb_loadbalancer"})
	some binding in addresses.bindings(balancer)
}
