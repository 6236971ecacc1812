# METADATA
# title: Servers have no public address
# description: A server with an EIP is one security group mistake away from the internet, and is scanned all the time.
# custom:
#   id: ecs-public-ip
#   severity: high
#   fix: >-
#     Remove the EIP. Serve through a load balancer, go out through a NAT gateway, and log in through a bastion or
#     VPN.
#   remedy:
#     at: [eip_id, eip_type]
#     remove: [eip_id, eip_type, bandwidth]
#     risk: The server can no longer be reached from the internet, or reach it without a NAT gateway.
#   references:
#     - Huawei Config policy ecs-instance-no-public-ip
package rules.ecs_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(server, argument, sprintf("%s is set, so the server has an EIP", [argument])) if {
	some server in input.resources.huaweicloud_compute_instance
	some argument in ["eip_type", "eip_id"]
	tf.is_set(server, argument)
}

deny contains tf.finding(binding, "instance_id", "A public address is bound to the server") if {
	some binding in input.resources.huaweicloud_compute_eip_associate
}

deny contains tf.finding(server, [], sprintf("%s binds an EIP to the server", [binding.address])) if {
	some server in input.resources.huaweicloud_compute_instance
	some binding in addresses.bindings(server)
}

deny contains tf.finding(server, [], sprintf("%s binds an EIP to the server", [binding.address])) if {
	some server in input.resources.huaweicloud_compute_instance
	some binding in addresses.interface_bindings(server)
}

deny contains tf.finding(interface, "ipv6_bandwidth_id", "The interface has a public IPv6 address") if {
	some interface in input.resources.huaweicloud_compute_interface_attach
	tf.is_set(interface, "ipv6_bandwidth_id")
}

deny contains tf.finding(template, ["template_data", 0, "internet_access"], "Every server is given an EIP") if {
	some template in input.resources.huaweicloud_compute_template
	tf.is_set(template, ["template_data", 0, "internet_access", 0, "publicip"])
}

deny contains finding if some finding in addresses.bound("huaweicloud_ecs_instance_v1")

deny contains tf.finding(server, "bind_eip", "bind_eip is true, so the edge server has an EIP") if {
	some server in input.resources.huaweicloud_iec_server
	server.values.bind_eip == true
}

deny contains finding if some finding in addresses.bound_by_lookup(_lookups)

deny contains tf.finding(lookup, [], sprintf("%s binds an EIP to what it finds", [binding.address])) if {
	some type in _lookups
	some lookup in input.data_sources[type]
	some binding in addresses.interface_bindings(lookup)
}

_lookups := {
	"huaweicloud_compute_attachable_nics",
	"huaweicloud_compute_instance",
	"huaweicloud_compute_instances",
}
