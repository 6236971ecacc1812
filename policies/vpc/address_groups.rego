# METADATA
# title: What the rules on address groups share
package huawei.address_groups

import data.gate.cidr

is_open(group) if {
	some address in group.values.addresses
	is_string(address)
	cidr.is_open(address)
}

is_open(group) if {
	some entry in group.values.ip_extra_set
	cidr.is_open(entry.ip)
}

open_ranges(group) := array.concat(
	[cidr.extent(address) | some address in group.values.addresses; is_string(address)],
	[cidr.extent(entry.ip) | some entry in group.values.ip_extra_set],
)
