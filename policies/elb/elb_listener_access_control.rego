# METADATA
# title: Listeners have an allow-list
# description: A listener without one accepts every client that can reach the load balancer.
# custom:
#   id: elb-listener-access-control
#   severity: low
#   fix: >-
#     Set `access_policy = "white"` and `ip_group`; on a shared load balancer, add a `huaweicloud_lb_whitelist`
#     with `enable_whitelist = true`. Waive the rule for a public site.
package rules.elb_listener_access_control

import data.gate.tf

deny contains tf.ungraded(listener, "access_policy", `access_policy is not "white"`) if {
	some listener in input.resources.huaweicloud_elb_listener
	tf.value(listener, "access_policy", "") != "white"
}

deny contains tf.ungraded(listener, "ip_group_enable", `ip_group_enable is "false"`) if {
	some listener in input.resources.huaweicloud_elb_listener
	listener.values.access_policy == "white"
	listener.values.ip_group_enable == "false"
}

deny contains tf.ungraded(listener, [], "No enabled huaweicloud_lb_whitelist refers to the listener") if {
	some listener in input.resources.huaweicloud_lb_listener
	not _has_whitelist(listener)
}

_has_whitelist(listener) if {
	some whitelist in tf.referrers(listener, "huaweicloud_lb_whitelist", "listener_id")
	whitelist.values.enable_whitelist
}
