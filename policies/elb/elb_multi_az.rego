# METADATA
# title: Load balancers span availability zones
# description: A load balancer in one zone goes down with it, however widely its backends are spread.
# custom:
#   id: elb-multi-az
#   severity: medium
#   fix: List at least two zones in `availability_zone`.
#   references:
#     - Huawei Config policy elb-multiple-az-check
package rules.elb_multi_az

import data.gate.tf

deny contains tf.ungraded(balancer, "availability_zone", "availability_zone lists fewer than two zones") if {
	some balancer in input.resources.huaweicloud_elb_loadbalancer
	count(balancer.values.availability_zone) < 2
}

deny contains tf.ungraded(copy, "availability_zone", "availability_zone lists fewer than two zones") if {
	some copy in input.resources.huaweicloud_elb_loadbalancer_copy
	count(copy.values.availability_zone) == 1
}
