# METADATA
# title: Public load balancers do not publish SSH, RDP or databases
# description: >-
#   The listener gives the whole internet a way to that port, although the server behind it has no public address.
#   The members' ports count as well as the listener's own.
# custom:
#   id: elb-sensitive-port-public
#   severity: critical
#   fix: >-
#     Use a private load balancer, or admit only known addresses: `access_policy = "white"` with an `ip_group`, or a
#     `huaweicloud_lb_whitelist` for a shared one.
#   parameters: [database_ports, risky_ports]
package rules.elb_sensitive_port_public

import data.gate.cidr
import data.gate.ports
import data.gate.tf
import data.huawei.addresses
import data.huawei.security_groups

deny contains _on_listener(listener) if {
	some balancer in tf.resources(_balancers)
	_is_public(balancer)
	some listener in tf.referrers(balancer, {"huaweicloud_elb_listener", "huaweicloud_lb_listener"}, "loadbalancer_id")
	not _is_restricted(listener)
}

deny contains finding if {
	some balancer in input.data_sources.huaweicloud_lb_loadbalancer
	some listener in tf.referrers(balancer, "huaweicloud_lb_listener", "loadbalancer_id")
	not _is_restricted(listener)
	finding := _on_listener(listener)
	not _is_private_shared(balancer)
}

deny contains finding if {
	some balancers in input.data_sources.huaweicloud_elb_loadbalancers
	some listener in tf.referrers(balancers, "huaweicloud_elb_listener", "loadbalancer_id")
	not _is_restricted(listener)
	finding := _on_listener(listener)
	not _are_private(balancers)
}

# A copy has ports and a list of its own, and keeps its original's members.
deny contains _published(copy, ["protocol_port"], open) if {
	some copy in input.resources.huaweicloud_elb_listener_copy
	some link in copy.refs.loadbalancer_id
	_is_public(input.resources.huaweicloud_elb_loadbalancer[link.address])
	not _has_whitelist(copy)
	open := {port | some port in security_groups.sensitive_ports; _copy_reaches(copy, port)}
	count(open) > 0
}

# A link does not tell which of the blocks it comes from.
deny contains _published(group, ["lbaas_listeners", i, "protocol_port"], {entry.protocol_port}) if {
	some group in input.resources.huaweicloud_as_group
	some i, entry in group.values.lbaas_listeners
	entry.protocol_port in security_groups.sensitive_ports
	some pool in tf.refs(group, "lbaas_listeners.pool_id")
	_is_published(pool)
}

deny contains _published(pool, ["members", i, "protocol_port"], {member.protocol_port}) if {
	some pool in input.resources.huaweicloud_elb_active_standby_pool
	some i, member in pool.values.members
	member.protocol_port in security_groups.sensitive_ports
	_is_published(pool)
}

deny contains tf.graded(listener, ["port_ranges", i], message, security_groups.published(listener, open)) if {
	some listener in input.resources.huaweicloud_ga_listener
	not _admits_few(listener)
	some i, range in listener.values.port_ranges
	open := ports.among(sprintf("%v-%v", [range.from_port, range.to_port]), security_groups.sensitive_ports)
	open != []
	message := sprintf("The global accelerator publishes port %s", [ports.describe(open)])
}

_balancers := {"huaweicloud_elb_loadbalancer", "huaweicloud_elb_loadbalancer_copy", "huaweicloud_lb_loadbalancer"}

_on_listener(listener) := tf.graded(listener, "protocol_port", message, extent) if {
	open := {port | some port in security_groups.sensitive_ports; _reaches(listener, port)}
	count(open) > 0
	admitted := _admitted(listener)
	message := sprintf("The public load balancer publishes port %s", [ports.describe(sort(open))])
	extent := object.union(security_groups.published(listener, open), {"from": admitted})
}

# The ranges of a whitelist that is too wide, or else everyone.
_admitted(listener) := array.concat(ranges, ["*" | count(ranges) == 0]) if {
	ranges := [trim_space(range) | some listed in _whitelisted(listener); some range in split(listed, ",")]
}

_whitelisted(listener) := array.concat(
	[tf.value(list, "whitelist", "") |
		some list in tf.referrers(listener, "huaweicloud_lb_whitelist", "listener_id")
		list.values.enable_whitelist
	],
	[entry.ip |
		dedicated := input.resources.huaweicloud_elb_listener[listener.address]
		dedicated.values.access_policy == "white"
		tf.value(dedicated, "ip_group_enable", "true") != "false"
		some link in dedicated.refs.ip_group
		some entry in input.resources.huaweicloud_elb_ipgroup[link.address].values.ip_list
	],
)

_published(holder, path, open) := tf.graded(holder, path, message, {"ports": ports.extent(open)}) if {
	message := sprintf("The public load balancer publishes port %s", [ports.describe(sort(open))])
}

_is_published(pool) if {
	some listener in tf.resources({"huaweicloud_elb_listener", "huaweicloud_lb_listener"})
	count([1 | _forwards_to(listener, pool)]) > 0
	upper(listener.values.protocol) in {"TCP", "TLS", "UDP"}
	not _is_restricted(listener)
	some link in listener.refs.loadbalancer_id
	some type in _balancers
	_is_public(input.resources[type][link.address])
}

_forwards_to(listener, pool) if pool.refs.listener_id[_].address == listener.address

_forwards_to(listener, pool) if listener.refs.default_pool_id[_].address == pool.address

# The count joins the ways into one, so that the gate follows the rest of a body only once.
_is_public(balancer) if count([1 | _has_public_address(balancer)]) > 0

_has_public_address(balancer) if addresses.bindings(balancer) != []

_has_public_address(balancer) if {
	dedicated := input.resources.huaweicloud_elb_loadbalancer[balancer.address]
	some argument in ["ipv4_eip_id", "iptype", "ipv6_bandwidth_id"]
	tf.is_set(dedicated, argument)
}

_is_private_shared(balancer) if {
	addresses.bindings(balancer) == []
	not contains(tf.value(balancer, "public_ip", ""), ".")
}

_are_private(balancers) if {
	addresses.bindings(balancers) == []
	count([1 |
		some found in balancers.values.loadbalancers
		count(found.publicips) + count(found.global_eips) > 0
	]) == 0
}

_reaches(listener, port) if listener.values.protocol_port == port

_reaches(listener, port) if {
	some range in input.resources.huaweicloud_elb_listener[listener.address].values.port_ranges
	range.start_port <= port
	port <= range.end_port
}

_reaches(listener, port) if _has_member(listener, port)

_copy_reaches(copy, port) if copy.values.protocol_port == port

_copy_reaches(copy, port) if {
	some range in copy.values.port_ranges
	range.start_port <= port
	port <= range.end_port
}

_copy_reaches(copy, port) if {
	some link in copy.refs.listener_id
	_has_member(input.resources.huaweicloud_elb_listener[link.address], port)
}

# Behind a listener for HTTP, the members are web servers whatever their port.
_has_member(listener, port) if {
	upper(listener.values.protocol) in {"TCP", "TLS", "UDP"}
	some pool in _pools(listener)
	some member in tf.referrers(pool, {"huaweicloud_elb_member", "huaweicloud_lb_member"}, "pool_id")
	member.values.protocol_port == port
}

_pools(listener) := array.concat(
	tf.referrers(listener, {"huaweicloud_elb_pool", "huaweicloud_lb_pool"}, "listener_id"),
	tf.refs(listener, "default_pool_id"),
)

_has_whitelist(dedicated) if {
	dedicated.values.access_policy == "white"
	tf.value(dedicated, "ip_group_enable", "true") != "false"
	not _has_open_group(dedicated)
}

_is_restricted(listener) if _has_whitelist(input.resources.huaweicloud_elb_listener[listener.address])

_is_restricted(listener) if {
	some list in tf.referrers(listener, "huaweicloud_lb_whitelist", "listener_id")
	list.values.enable_whitelist
	not cidr.is_open(tf.value(list, "whitelist", ""))
}

_has_open_group(listener) if {
	some link in listener.refs.ip_group
	some entry in input.resources.huaweicloud_elb_ipgroup[link.address].values.ip_list
	cidr.is_open(entry.ip)
}

# A blacklist admits everyone else, and one open whitelist undoes the others.
_admits_few(listener) if {
	not _has_open_whitelist(listener)
	some group in tf.referrers(listener, "huaweicloud_ga_address_group", "listeners.id")
	_is_whitelist(group, listener)
}

_has_open_whitelist(listener) if {
	some group in tf.referrers(listener, "huaweicloud_ga_address_group", "listeners.id")
	some entry in group.values.ip_addresses
	cidr.is_open(entry.cidr)
	_is_whitelist(group, listener)
}

_is_whitelist(group, _) if not _is_blacklist_anywhere(group)

# A link does not tell which of the blocks it comes from.
_is_whitelist(group, listener) if {
	_is_blacklist_anywhere(group)
	some use in group.values.listeners
	use.type == "WHITE"
	use.id == listener.values.id
}

_is_blacklist_anywhere(group) if {
	some use in group.values.listeners
	use.type != "WHITE"
}
