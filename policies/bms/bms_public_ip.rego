# METADATA
# title: Bare metal servers have no public address
# description: A server with an EIP is one security group mistake away from the internet, and is scanned all the time.
# custom:
#   id: bms-public-ip
#   severity: high
#   fix: >-
#     Remove `eip_id`, or `iptype` and the bandwidth arguments. Serve through a load balancer, and go out through
#     a NAT gateway.
#   remedy:
#     at: [eip_id, iptype]
#     remove: [eip_id, iptype, eip_charge_mode, sharetype, bandwidth_size, bandwidth_charge_mode]
#     risk: The server can no longer be reached from the internet, or reach it without a NAT gateway.
package rules.bms_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(server, argument, sprintf("%s is set, so the server has an EIP", [argument])) if {
	some server in input.resources.huaweicloud_bms_instance
	some argument in ["iptype", "eip_id"]
	tf.is_set(server, argument)
}

deny contains tf.finding(server, [], sprintf("%s binds an EIP to the server", [binding.address])) if {
	some server in input.resources.huaweicloud_bms_instance
	some binding in addresses.bindings(server)
}

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_bms_instances",
	"huaweicloud_bms_interface_attachments",
})
