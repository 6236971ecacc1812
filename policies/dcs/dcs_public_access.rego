# METADATA
# title: DCS instances are not reachable from the internet
# description: A cache answers password guesses as fast as it answers anything, and often holds sessions and tokens.
# custom:
#   id: dcs-public-access
#   severity: critical
#   fix: Remove the `huaweicloud_dcs_instance_public_access` or the EIP, and reach the cache from inside the VPC.
#   references:
#     - Huawei Config policy dcs-redis-no-public-ip
package rules.dcs_public_access

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(binding, "instance_id", "Public access to the DCS instance is switched on") if {
	some binding in input.resources.huaweicloud_dcs_instance_public_access
}

deny contains finding if some finding in addresses.bound("huaweicloud_dcs_instance")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_dcs_batch_instance_nodes",
	"huaweicloud_dcs_instance_nodes",
	"huaweicloud_dcs_instance_shards",
	"huaweicloud_dcs_instance_topology",
	"huaweicloud_dcs_instances",
})
