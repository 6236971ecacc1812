# METADATA
# title: What the network ACL rules share
package huawei.network_acls

import data.gate.cidr
import data.gate.ports
import data.gate.tf
import data.huawei.address_groups

is_open(acl, i) if is_from_anywhere(acl, i)

is_open(acl, i) if cidr.is_open(acl.values.ingress_rules[i].source_ip_address)

is_open(acl, i) if {
	_has(acl, i, "source_ip_address_group_id")
	some group in input.resources.huaweicloud_vpc_address_group
	address_groups.is_open(group)
	takes_source_from(acl, i, group)
}

takes_source_from(acl, i, group) if {
	_has_source(acl, i, group)
	some link in group.referrers.huaweicloud_vpc_network_acl
	link.address == acl.address
	link.attribute == "ingress_rules.source_ip_address_group_id"
}

# A link does not say which entry makes it. Among several groups, only the IDs in a plan do.
_has_source(acl, _, _) if count(acl.refs["ingress_rules.source_ip_address_group_id"]) == 1

_has_source(acl, i, group) if {
	count(acl.refs["ingress_rules.source_ip_address_group_id"]) > 1
	acl.values.ingress_rules[i].source_ip_address_group_id == group.values.id
}

# No source at all means any address.
is_from_anywhere(acl, i) if {
	not _has(acl, i, "source_ip_address")
	not _has(acl, i, "source_ip_address_group_id")
}

is_from_anywhere(acl, i) if cidr.is_anywhere(acl.values.ingress_rules[i].source_ip_address)

carries_tcp(entry) if lower(entry.protocol) in {"any", "tcp", "6"}

# No ports means all of them.
reaches(acl, i, _) if not _has(acl, i, "destination_port")

reaches(acl, i, port) if ports.covers(acl.values.ingress_rules[i].destination_port, port)

# The entries are tried in order, so an earlier one may deny all that entry i would let through to the port.
is_shadowed(acl, i, port) if {
	some j, earlier in acl.values.ingress_rules
	j < i
	earlier.action == "deny"
	earlier.ip_version == acl.values.ingress_rules[i].ip_version
	is_from_anywhere(acl, j)
	carries_tcp(earlier)
	reaches(acl, j, port)
	not _has(acl, j, "source_port")
	_has_every_destination(acl, j, i)
}

entry_source(acl, i) := "an address group that holds the internet" if {
	_has(acl, i, "source_ip_address_group_id")
	not _has(acl, i, "source_ip_address")
} else := source(acl.values.ingress_rules[i])

source(holder) := holder.source_ip_address if {
	holder.source_ip_address != ""
} else := "any address (no source is set)"

_has_every_destination(acl, j, _) if {
	not _has(acl, j, "destination_ip_address")
	not _has(acl, j, "destination_ip_address_group_id")
}

_has_every_destination(acl, j, _) if cidr.is_anywhere(acl.values.ingress_rules[j].destination_ip_address)

_has_every_destination(acl, j, i) if cidr.is_within(
	acl.values.ingress_rules[i].destination_ip_address,
	acl.values.ingress_rules[j].destination_ip_address,
)

_has(acl, i, name) if tf.is_set(acl, ["ingress_rules", i, name])
