# METADATA
# title: Microservice engines have no public address
# description: The registry and the configuration of every service are then within reach of the internet.
# custom:
#   id: cse-public-ip
#   severity: high
#   fix: Remove `eip_id`, and reach the engine from its VPC.
#   remedy:
#     remove: [eip_id]
#     risk: Whoever reaches the engine over the internet is cut off.
package rules.cse_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(engine, "eip_id", "eip_id gives the engine a public address") if {
	some engine in input.resources.huaweicloud_cse_microservice_engine
	tf.is_set(engine, "eip_id")
}

deny contains finding if some finding in addresses.bound("huaweicloud_cse_microservice_engine")

deny contains finding if some finding in addresses.bound_by_lookup({"huaweicloud_cse_microservice_engines"})
