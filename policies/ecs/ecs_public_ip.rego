# METADATA
# title: Servers have no public address
# description: A server with an EIP is one security group mistake away from the internet, and is scanned all the time.
# custom:
#   id: ecs-public-ip
#   severity: high
#   fix: >-
#     Remove the EIP. Serve through a load balancer, go out through a NAT gateway, and log in through a bastion or
#     VPN.
#   references:
#     - Huawei Config policy ecs-instance-no-public-ip
package rules.ecs_public_ip

import data.gate.tf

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
	some binding in _bindings(server)
}

deny contains tf.finding(server, [], sprintf("%s binds an EIP to the server", [binding.address])) if {
	some server in input.resources.huaweicloud_compute_instance
	some interface in tf.referrers(server, "huaweicloud_compute_interface_attach", "instance_id")
	some binding in _bindings(interface)
}

deny contains tf.finding(server, [], sprintf("%s binds an EIP to the server", [binding.address])) if {
	some port in input.data_sources.huaweicloud_networking_port
	some binding in _bindings(port)
	some server in tf.refs(port, "fixed_ip")
	server.type == "huaweicloud_compute_instance"
}

_bindings(target) := [binding |
	some [type, argument] in [
		["huaweicloud_vpc_eip_associate", "port_id"],
		["huaweicloud_vpc_eip_associate", "fixed_ip"],
		["huaweicloud_vpc_eipv3_associate", "associate_instance_id"],
		["huaweicloud_vpc_eip", "publicip.port_id"],
	]
	some binding in tf.referrers(target, type, argument)
]
