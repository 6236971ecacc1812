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
	some balancer in _public_balancers
	some listener in tf.referrers(balancer, _listeners, "loadbalancer_id")
	not _is_restricted(listener)
}

# A copy has ports and a list of its own, and keeps its original's members.
deny contains tf.graded(copy, "protocol_port", message, extent) if {
	some copy in input.resources.huaweicloud_elb_listener_copy
	_is_exposed_copy(copy)
	open := _open_ports(_copy_ports(copy), _in_ranges(copy))
	message := concat("", [_message(open), _note_on(copy)])
	extent := {"ports": ports.extent(open), "from": _admitted_by_copy(copy)}
}

# A link does not tell which of the blocks it comes from.
deny contains _published(group, ["lbaas_listeners", i, "protocol_port"], entry.protocol_port, pool) if {
	some group in input.resources.huaweicloud_as_group
	some i, entry in group.values.lbaas_listeners
	_is_sensitive(entry.protocol_port)
	some pool in tf.refs(group, "lbaas_listeners.pool_id")
	_is_published(pool)
}

deny contains _published(pool, ["members", i, "protocol_port"], member.protocol_port, pool) if {
	some pool in input.resources.huaweicloud_elb_active_standby_pool
	some i, member in pool.values.members
	_is_sensitive(member.protocol_port)
	_is_published(pool)
}

deny contains tf.graded(listener, ["port_ranges", i], message, extent) if {
	some listener in input.resources.huaweicloud_ga_listener
	not _admits_few(listener)
	some i, range in listener.values.port_ranges
	open := ports.among(sprintf("%v-%v", [range.from_port, range.to_port]), security_groups.sensitive_ports)
	open != []
	message := sprintf("The global accelerator publishes port %s", [ports.describe(open)])
	extent := object.union(security_groups.published(listener, open), {"from": _admitted_by_accelerator(listener)})
}

_listeners := {"huaweicloud_elb_listener", "huaweicloud_lb_listener"}

_on_listener(listener) := tf.graded(listener, "protocol_port", _message(open), extent) if {
	ranged := {port | some port in _in_ranges(input.resources.huaweicloud_elb_listener[listener.address])}
	open := _open_ports(_ports(listener), ranged)
	extent := object.union(security_groups.published(listener, open), {"from": _admitted(listener)})
}

# The gate follows every way into a set each time that the set is used, but not past a sort.
# So the count alone decides, and the list for the report is made from sorted ports.
_open_ports(single, ranged) := sort({port | some port in sort(single); _is_sensitive(port)} | ranged) if {
	count({port | some port in single; _is_sensitive(port)} | ranged) > 0
}

_message(open) := sprintf("The public load balancer publishes port %s", [ports.describe(open)])

_note_on(copy) := `. A copy's whitelist is off unless ip_group_enable is "true"` if {
	copy.values.access_policy == "white"
	not tf.is_set(copy, "ip_group_enable")
} else := ""

# The ranges of a whitelist that is too wide, or else everyone.
_admitted(listener) := _or_everyone(array.concat(
	[trim_space(range) |
		some list in tf.referrers(listener, "huaweicloud_lb_whitelist", "listener_id")
		list.values.enable_whitelist
		some range in split(tf.value(list, "whitelist", ""), ",")
	],
	[range | some range in _whitelisted(input.resources.huaweicloud_elb_listener[listener.address])],
))

_admitted_by_copy(copy) := _or_everyone([range |
	tf.is_set(copy, "ip_group_enable")
	some range in _whitelisted(copy)
])

_admitted_by_accelerator(listener) := _or_everyone([entry.cidr |
	some group in tf.referrers(listener, "huaweicloud_ga_address_group", "listeners.id")
	_is_whitelist(group, listener)
	some entry in group.values.ip_addresses
])

_admitted_to(pool) := array.concat(
	[range |
		some listener in tf.resources(_listeners)
		_publishes(listener, pool)
		some range in _admitted(listener)
	],
	[range |
		some copy in input.resources.huaweicloud_elb_listener_copy
		_copy_publishes(copy, pool)
		some range in _admitted_by_copy(copy)
	],
)

_or_everyone(ranges) := array.concat(ranges, ["*" | count(ranges) == 0])

_whitelisted(dedicated) := [trim_space(entry.ip) |
	dedicated.values.access_policy == "white"
	tf.value(dedicated, "ip_group_enable", "true") != "false"
	some link in dedicated.refs.ip_group
	some entry in input.resources.huaweicloud_elb_ipgroup[link.address].values.ip_list
]

_published(holder, path, port, pool) := tf.graded(holder, path, _message([port]), {
	"ports": ports.extent([port]),
	"from": _admitted_to(pool),
})

_is_published(pool) if {
	some listener in tf.resources(_listeners)
	_publishes(listener, pool)
}

_is_published(pool) if {
	some copy in input.resources.huaweicloud_elb_listener_copy
	_copy_publishes(copy, pool)
}

_publishes(listener, pool) if {
	_forwards_to(listener, pool)
	_passes_bytes(listener)
	not _is_restricted(listener)
	_is_on_public_balancer(listener)
}

# A copy's protocol is not written, so its pool's stands for it.
_copy_publishes(copy, pool) if {
	_passes_bytes(pool)
	_copy_forwards_to(copy, pool)
	_is_exposed_copy(copy)
}

_forwards_to(listener, pool) if pool.refs.listener_id[_].address == listener.address

_forwards_to(listener, pool) if listener.refs.default_pool_id[_].address == pool.address

_copy_forwards_to(copy, pool) if _forwards_to(copy, pool)

_copy_forwards_to(copy, pool) if {
	some link in copy.refs.listener_id
	_forwards_to(input.resources.huaweicloud_elb_listener[link.address], pool)
}

# Behind a listener for HTTP, the members are web servers whatever their port.
_passes_bytes(holder) if upper(holder.values.protocol) in {"TCP", "TLS", "UDP"}

_is_exposed_copy(copy) if {
	_is_on_public_balancer(copy)
	not _copy_has_whitelist(copy)
}

_is_on_public_balancer(listener) if {
	some balancer in tf.refs(listener, "loadbalancer_id")
	count(addresses.bindings(balancer)) > 0
}

_is_on_public_balancer(listener) if {
	some link in listener.refs.loadbalancer_id
	some type, arguments in _address_arguments
	_sets_any(input.resources[type][link.address], arguments)
}

_is_on_public_balancer(listener) if {
	some link in listener.refs.loadbalancer_id
	some type in _lookups
	_finds_address(type, input.data_sources[type][link.address])
}

# The arguments that give a balancer a public address.
_address_arguments := {
	"huaweicloud_elb_loadbalancer": ["ipv4_eip_id", "iptype", "ipv6_bandwidth_id"],
	"huaweicloud_elb_loadbalancer_copy": ["ipv6_bandwidth_id"],
	"huaweicloud_lb_loadbalancer": [],
}

# A listener of either kind may name what either of these finds.
_lookups := ["huaweicloud_elb_loadbalancers", "huaweicloud_lb_loadbalancer"]

# These loop on each type, so that the rule still applies to a cloud that lacks one.
_public_balancers contains balancer if {
	some type, arguments in _address_arguments
	some balancer in input.resources[type]

	# The count joins the ways into one, so that the gate follows the rest of a body only once.
	count([1 | _has_public_address(balancer, arguments)]) > 0
}

_public_balancers contains lookup if {
	some type in _lookups
	some lookup in input.data_sources[type]
	not _is_private(type, lookup)
}

_has_public_address(balancer, _) if count(addresses.bindings(balancer)) > 0

_has_public_address(balancer, arguments) if _sets_any(balancer, arguments)

_sets_any(balancer, arguments) if {
	some argument in arguments
	tf.is_set(balancer, argument)
}

_is_private(type, lookup) if {
	count(addresses.bindings(lookup)) == 0
	not _finds_address(type, lookup)
}

_finds_address("huaweicloud_lb_loadbalancer", lookup) if contains(lookup.values.public_ip, ".")

_finds_address("huaweicloud_elb_loadbalancers", lookup) if {
	some found in lookup.values.loadbalancers
	count(found.publicips) + count(found.global_eips) > 0
}

_is_sensitive(port) if port in security_groups.sensitive_ports

_ports(listener) := union({
	{port | port := listener.values.protocol_port},
	{port | _passes_bytes(listener); some pool in _pools(listener); some port in _member_ports(pool)},
})

_copy_ports(copy) := union({
	{port | port := copy.values.protocol_port},
	{port | some pool in _pools(copy); _passes_bytes(pool); some port in _member_ports(pool)},
	{port |
		some link in copy.refs.listener_id
		original := input.resources.huaweicloud_elb_listener[link.address]
		_passes_bytes(original)
		some pool in _pools(original)
		some port in _member_ports(pool)
	},
})

_in_ranges(listener) := {port |
	some range in listener.values.port_ranges
	some port in security_groups.sensitive_ports
	range.start_port <= port
	port <= range.end_port
}

_member_ports(pool) := {member.values.protocol_port |
	some member in tf.referrers(pool, {"huaweicloud_elb_member", "huaweicloud_lb_member"}, "pool_id")
}

_pools(listener) := array.concat(
	tf.referrers(listener, {"huaweicloud_elb_pool", "huaweicloud_lb_pool"}, "listener_id"),
	tf.refs(listener, "default_pool_id"),
)

_has_whitelist(dedicated) if {
	dedicated.values.access_policy == "white"
	tf.is_set(dedicated, "ip_group")
	tf.value(dedicated, "ip_group_enable", "true") != "false"
	not _has_open_group(dedicated)
}

# The provider gives a copy its list by an update, which sends an omitted switch as off.
_copy_has_whitelist(copy) if {
	tf.is_set(copy, "ip_group_enable")
	_has_whitelist(copy)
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
