# METADATA
# title: Network ACLs do not open SSH or RDP to the internet
# description: The ACL is what still protects a subnet's hosts when one of their security groups is opened by mistake.
# custom:
#   id: acl-admin-ports-open
#   severity: high
#   fix: >-
#     Narrow `source_ip_address`, or put entries that deny ports 22 and 3389 before this one. A
#     `huaweicloud_network_acl_rule` is judged alone, whatever precedes it.
package rules.acl_admin_ports_open

import data.gate.cidr
import data.gate.ports
import data.gate.tf
import data.huawei.address_groups
import data.huawei.network_acls

deny contains tf.graded(acl, ["ingress_rules", i, "source_ip_address"], message, extent) if {
	some acl in input.resources.huaweicloud_vpc_network_acl
	some i, entry in acl.values.ingress_rules
	entry.action == "allow"
	network_acls.is_open(acl, i)
	network_acls.carries_tcp(entry)
	open := {port |
		some port in _admin_ports
		network_acls.reaches(acl, i, port)
		not network_acls.is_shadowed(acl, i, port)
	}
	count(open) > 0
	message := _message(open, network_acls.entry_source(acl, i))
	extent := {
		"destination_port": ports.extent(open),
		"protocol": ports.protocol_extent(entry.protocol),
		"source_ip_address": _entry_sources(acl, i),
	}
}

deny contains tf.graded(rule, "source_ip_address", _message(open, network_acls.source(rule.values)), extent) if {
	some rule in tf.resources(_single_rules)
	rule.values.enabled
	lower(rule.values.action) == "allow"
	_is_from_anywhere(rule)
	network_acls.carries_tcp(rule.values)
	open := {port | some port in _admin_ports; _reaches(rule, port)}
	count(open) > 0
	_may_be_inbound(rule)
	not _is_outbound_at_edge(rule)
	extent := {
		"ports": ports.extent(open),
		"protocol": ports.protocol_extent(rule.values.protocol),
		"from": _sources(rule.values),
		"to": _destination(rule.values),
		"covers": ["destination_ip_address", "destination_port"],
	}
}

_admin_ports := [22, 3389]

_single_rules := {"huaweicloud_fw_rule_v2", "huaweicloud_iec_network_acl_rule", "huaweicloud_network_acl_rule"}

_is_from_anywhere(rule) if not tf.is_set(rule, "source_ip_address")

_is_from_anywhere(rule) if cidr.is_open(rule.values.source_ip_address)

_reaches(rule, _) if not tf.is_set(rule, "destination_port")

_reaches(rule, port) if ports.covers(rule.values.destination_port, port)

# A rule of the old kind gets its direction from the ACL that lists it.
_may_be_inbound(rule) if tf.referrers(rule, "huaweicloud_network_acl", "inbound_rules") != []

_may_be_inbound(rule) if tf.referrers(rule, "huaweicloud_network_acl", "outbound_rules") == []

_is_outbound_at_edge(rule) if {
	input.resources.huaweicloud_iec_network_acl_rule[rule.address].values.direction == "egress"
}

_message(open, source) := sprintf("The entry lets %s reach port %s", [source, ports.describe(sort(open))])

_sources(entry) := [range | some range in cidr.extent(object.get(entry, "source_ip_address", "0.0.0.0/0"))]

_entry_sources(acl, i) := array.concat(own, grouped) if {
	entry := acl.values.ingress_rules[i]
	own := [range | _has_own_source(acl, i); some range in _sources(entry)]
	grouped := [range |
		tf.is_set(acl, ["ingress_rules", i, "source_ip_address_group_id"])
		some group in input.resources.huaweicloud_vpc_address_group
		network_acls.takes_source_from(acl, i, group)
		some ranges in address_groups.open_ranges(group)
		some range in ranges
	]
}

_has_own_source(acl, i) if tf.is_set(acl, ["ingress_rules", i, "source_ip_address"])

_has_own_source(acl, i) if not tf.is_set(acl, ["ingress_rules", i, "source_ip_address_group_id"])

_destination(entry) := [object.get(entry, "destination_ip_address", "*") | is_object(entry)]
