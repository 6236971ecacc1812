# METADATA
# title: Load balancers log requests
# description: >-
#   Without access logs, an attack or an outage cannot be traced to its clients and URLs. A load balancer with
#   only TCP, UDP or IP listeners has none to write, and is exempt.
# custom:
#   id: elb-access-logs
#   severity: medium
#   fix: Add a `huaweicloud_elb_logtank` that names the load balancer and an LTS log stream.
#   references:
#     - Huawei Config policy elb-logging-enabled
package rules.elb_access_logs

import data.gate.tf

deny contains tf.ungraded(balancer, [], "No huaweicloud_elb_logtank refers to the load balancer") if {
	some balancer in input.resources.huaweicloud_elb_loadbalancer
	tf.value(balancer, "loadbalancer_type", "") != "gateway"
	tf.referrers(balancer, "huaweicloud_elb_logtank", "loadbalancer_id") == []
	_may_serve_requests(balancer)
}

# Its listeners are then declared elsewhere.
_may_serve_requests(balancer) if tf.referrers(balancer, "huaweicloud_elb_listener", "loadbalancer_id") == []

_may_serve_requests(balancer) if {
	some listener in tf.referrers(balancer, "huaweicloud_elb_listener", "loadbalancer_id")
	not upper(listener.values.protocol) in {"TCP", "UDP", "IP"}
}
