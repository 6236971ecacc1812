# METADATA
# title: Backend pools have a health check
# description: Without one, the load balancer keeps sending requests to backends that are down.
# custom:
#   id: elb-pool-health-check
#   severity: low
#   fix: >-
#     Add a `huaweicloud_elb_monitor`, or a `huaweicloud_lb_monitor` for a shared load balancer, whose `pool_id`
#     is the pool.
package rules.elb_pool_health_check

import data.gate.tf

deny contains tf.ungraded(pool, [], "No enabled monitor refers to the pool") if {
	some pool in tf.resources({"huaweicloud_elb_pool", "huaweicloud_lb_pool"})
	not _is_monitored(pool)
}

_is_monitored(pool) if {
	some monitor in tf.referrers(pool, "huaweicloud_elb_monitor", "pool_id")
	monitor.values.enabled
}

_is_monitored(pool) if {
	some monitor in tf.referrers(pool, "huaweicloud_lb_monitor", "pool_id")
	monitor.values.admin_state_up
}
