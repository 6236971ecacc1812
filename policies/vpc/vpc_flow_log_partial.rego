# METADATA
# title: Flow logs record all traffic
# description: >-
#   Rejected traffic shows who is probing and accepted traffic shows who got in; an investigation needs both.
# custom:
#   id: vpc-flow-log-partial
#   severity: low
#   fix: Leave `traffic_type` out, or set it to `"all"`.
#   remedy: {set: {traffic_type: all}}
package rules.vpc_flow_log_partial

import data.gate.tf

deny contains tf.finding(log, "traffic_type", sprintf("traffic_type is %q", [log.values.traffic_type])) if {
	some log in input.resources.huaweicloud_vpc_flow_log
	log.values.traffic_type in {"accept", "reject"}
}
