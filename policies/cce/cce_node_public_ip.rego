# METADATA
# title: CCE nodes have no public address
# description: An EIP exposes the node's SSH, kubelet and node ports to the internet.
# custom:
#   id: cce-node-public-ip
#   severity: high
#   fix: >-
#     Remove `eip_id`, `eip_ids`, `iptype` and `bandwidth_size`, or the association. Use a NAT gateway for outbound
#     traffic and a load balancer for inbound.
#   remedy:
#     types: [huaweicloud_cce_node]
#     at: [eip_id, eip_ids, iptype, bandwidth_size]
#     remove: [eip_id, eip_ids, iptype, sharetype, bandwidth_size, bandwidth_charge_mode]
#     risk: The node can no longer be reached from the internet, or reach it without a NAT gateway.
package rules.cce_node_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(node, argument, sprintf("%s gives the node a public address", [argument])) if {
	some node in input.resources.huaweicloud_cce_node
	some argument in ["eip_id", "eip_ids", "iptype"]
	tf.is_set(node, argument)
}

# The provider asks for an address whenever there is a bandwidth.
deny contains tf.ungraded(node, "bandwidth_size", "bandwidth_size gives the node a public address") if {
	some node in input.resources.huaweicloud_cce_node
	node.values.bandwidth_size > 0
	not tf.is_set(node, "iptype")
	not tf.is_set(node, "eip_id")
}

deny contains finding if some finding in addresses.bound("huaweicloud_cce_node")

deny contains finding if some finding in addresses.bound("huaweicloud_cce_node_attach")

deny contains finding if some finding in addresses.bound_by_lookup({"huaweicloud_cce_node", "huaweicloud_cce_nodes"})

deny contains tf.finding(node, [], sprintf("%s binds an EIP to it", [binding.address])) if {
	some type in ["huaweicloud_cce_node", "huaweicloud_cce_node_attach"]
	some node in input.resources[type]
	some binding in addresses.interface_bindings(node)
}
