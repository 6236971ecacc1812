# METADATA
# title: VPCs have a flow log
# description: >-
#   Without one there is no record of which addresses talked to each other when an incident has to be traced.
# custom:
#   id: vpc-flow-logs
#   severity: medium
#   fix: Add a `huaweicloud_vpc_flow_log` with `resource_type = "vpc"` and the VPC's ID as `resource_id`.
#   references:
#     - Huawei Config policy vpc-flow-logs-enabled
package rules.vpc_flow_logs

import data.gate.tf

deny contains tf.ungraded(vpc, [], "No enabled huaweicloud_vpc_flow_log refers to the VPC") if {
	some vpc in input.resources.huaweicloud_vpc
	not _is_logged(vpc)
}

_is_logged(vpc) if {
	some log in tf.referrers(vpc, "huaweicloud_vpc_flow_log", "resource_id")
	log.values.enabled
}
