# METADATA
# title: What the security group rules share
package huawei.security_groups

import data.gate.cidr
import data.gate.ports
import data.gate.tf

rule_type := "huaweicloud_networking_secgroup_rule"

# Findings on every rule that lets the internet reach one of the ports over one of the protocols.
exposures(wanted, protocols) := union({
	_rule_exposures(wanted, protocols),
	_inline_exposures(wanted, protocols),
	_edge_exposures(wanted, protocols),
})

# The ports that no way in should offer to the internet.
sensitive_ports := [port |
	some list in [[22, 3389], input.context.parameters.database_ports, input.context.parameters.risky_ports]
	some port in list
]

# The ports that a rule of an edge site's group opens to the internet. Such a rule has fewer arguments.
edge_port_list(rule) := _range(tf.value(rule, "port_range_min", 0), tf.value(rule, "port_range_max", 0)) if {
	lower(rule.values.direction) == "ingress"
	not tf.is_set(rule, "remote_group_id")
	cidr.is_open(regex.replace(tf.value(rule, "remote_ip_prefix", ""), `^$`, "0.0.0.0/0"))
}

allows(rule, direction) if {
	lower(rule.values.direction) == direction
	_is_allowing(rule)
}

# No remote at all means any address. A very wide range counts too.
is_from_anywhere(rule) if {
	not tf.is_set(rule, "remote_group_id")
	not tf.is_set(rule, "remote_address_group_id")
	not tf.is_set(rule, "remote_ip_prefix")
}

# The argument takes one range, so its end can settle the matter where the address is unknown.
is_from_anywhere(rule) if {
	not endswith(rule.values.remote_ip_prefix, "/32")
	not endswith(rule.values.remote_ip_prefix, "/128")
	cidr.is_open(rule.values.remote_ip_prefix)
}

remote(rule) := rule.values.remote_ip_prefix if {
	rule.values.remote_ip_prefix != ""
} else := "any address (no remote is set)"

carries(rule, _) if _has_every_protocol(rule)

carries(rule, protocols) if {
	some protocol in protocols
	lower(rule.values.protocol) in _spellings[protocol]
}

is_for_every_protocol(address) if _has_every_protocol(input.resources[rule_type][address])

# No protocol means all of them, and so may the number 0.
_has_every_protocol(rule) if not tf.is_set(rule, "protocol")

_has_every_protocol(rule) if lower(rule.values.protocol) in {"0", "00", "000", "any"}

# No ports means all of them.
port_list(rule) := rule.values.ports if {
	tf.is_set(rule, "ports")
} else := _range(tf.value(rule, "port_range_min", 0), tf.value(rule, "port_range_max", 0)) if {
	not tf.is_set(rule, "ports")
	_is_known_or_absent(rule, "port_range_min")
	_is_known_or_absent(rule, "port_range_max")
}

inline_port_list(rule) := _range(rule.from_port, rule.to_port)

# How far a rule goes that opens these ports.
extent(rule, open) := {
	"ports": ports.extent(open),
	"protocol": ports.protocol_extent(object.get(rule.values, "protocol", "any")),
	"from": [range | some range in _sources(rule)],
	"covers": judged,
}

# The arguments of a rule that its extent answers for.
judged := ["action", "ethertype", "port_range_max", "port_range_min", "ports", "protocol", "remote_ip_prefix"]

# The same for a listener or a DNAT rule. It must name a protocol, so one that is missing is not known.
published(holder, open) := {
	"ports": ports.extent(open),
	"protocol": ports.protocol_extent(object.get(holder.values, "protocol", "unknown")),
	"covers": ["internal_service_port", "internal_service_port_range"],
}

_sources(rule) := cidr.extent(rule.values.remote_ip_prefix) if {
	rule.values.remote_ip_prefix != ""
} else := {"::/0"} if {
	rule.values.ethertype == "IPv6"
} else := {"0.0.0.0/0"}

_is_allowing(rule) if not tf.is_set(rule, "action")

_is_allowing(rule) if rule.values.action != "deny"

_is_known_or_absent(rule, attribute) if not tf.is_set(rule, attribute)

_is_known_or_absent(rule, attribute) if is_number(rule.values[attribute])

_range(0, 0) := "1-65535"

_range(first, last) := sprintf("%v-%v", [first, max([first, last])]) if [first, last] != [0, 0]

# The provider admits a number with leading zeros.
_spellings := {"tcp": {"tcp", "6", "06", "006"}, "udp": {"udp", "17", "017"}}

_rule_exposures(wanted, protocols) := {tf.graded(rule, "remote_ip_prefix", message, reach) |
	some rule in input.resources[rule_type]
	allows(rule, "ingress")
	is_from_anywhere(rule)
	carries(rule, protocols)
	open := ports.among(port_list(rule), wanted)
	open != []
	message := _message(open, remote(rule))
	reach := extent(rule, open)
}

_inline_exposures(wanted, protocols) := {tf.graded(group, ["rule", i, "cidr"], message, reach) |
	some group in input.resources.huaweicloud_compute_secgroup_v2
	some i, rule in group.values.rule
	cidr.is_open(rule.cidr)
	lower(rule.ip_protocol) in protocols
	open := ports.among(inline_port_list(rule), wanted)
	open != []
	message := _message(open, rule.cidr)
	reach := {"from_port": ports.extent(open), "to_port": [], "cidr": cidr.extent(rule.cidr)}
}

_edge_exposures(wanted, protocols) := {tf.finding(rule, "remote_ip_prefix", _message(open, remote(rule))) |
	some rule in input.resources.huaweicloud_iec_security_group_rule
	carries(rule, protocols)
	open := ports.among(edge_port_list(rule), wanted)
	open != []
}

_message([port], source) := sprintf("Port %v is open to %s", [port, source])

_message(open, source) := sprintf("Ports %s are open to %s", [ports.describe(open), source]) if count(open) > 1
