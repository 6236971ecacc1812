# METADATA
# title: Enterprise routers log their traffic
# description: >-
#   The router carries the traffic between networks, so its flow log is where movement from one to another shows.
# custom:
#   id: er-flow-logs
#   severity: low
#   fix: Add a `huaweicloud_er_flow_log` for each attachment, and leave it enabled.
package rules.er_flow_logs

import data.gate.tf

deny contains tf.ungraded(router, [], "No huaweicloud_er_flow_log refers to the router") if {
	some router in input.resources.huaweicloud_er_instance
	tf.referrers(router, "huaweicloud_er_flow_log", "instance_id") == []
}

deny contains tf.ungraded(log, "enabled", "enabled is false") if {
	some log in input.resources.huaweicloud_er_flow_log
	log.values.enabled == false
}
