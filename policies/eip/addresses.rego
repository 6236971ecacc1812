# METADATA
# title: The ways to bind a public address
package huawei.addresses

import data.gate.tf

# The resources that bind an EIP to a resource, by its port, its private address or its ID.
# A shared bandwidth makes an IPv6 address public in the same way.
# The gate links them to it through lookups, and through a port or an address that both are given.
bindings(target) := [binding |
	some [type, argument] in [
		["huaweicloud_global_eip_associate", "associate_instance.instance_id"],
		["huaweicloud_global_eip_segment_instance_associate", "global_eip_segment.instance_id"],
		["huaweicloud_networking_floatingip_v2", "fixed_ip"],
		["huaweicloud_networking_floatingip_v2", "port_id"],
		["huaweicloud_vpc_bandwidth_associate", "fixed_ip"],
		["huaweicloud_vpc_bandwidth_associate", "port_id"],
		["huaweicloud_vpc_eip", "publicip.port_id"],
		["huaweicloud_vpc_eip_associate", "fixed_ip"],
		["huaweicloud_vpc_eip_associate", "port_id"],
		["huaweicloud_vpc_eipv3_associate", "associate_instance_id"],
	]
	some binding in tf.referrers(target, type, argument)
]

# The same for the further network interfaces that are attached to a server.
interface_bindings(server) := [binding |
	some interface in tf.referrers(server, "huaweicloud_compute_interface_attach", "instance_id")
	some binding in bindings(interface)
]

# A finding for each EIP that is bound to a resource of these types.
bound(types) := {tf.finding(target, [], sprintf("%s binds an EIP to it", [binding.address])) |
	some target in tf.resources(types)
	some binding in bindings(target)
}

# The same for the data sources of these types: what they find may belong to another stack.
bound_by_lookup(types) := {tf.finding(lookup, [], sprintf("%s binds an EIP to what it finds", [binding.address])) |
	some type in types
	some lookup in input.data_sources[type]
	some binding in bindings(lookup)
}
