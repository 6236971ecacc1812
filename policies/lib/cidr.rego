# METADATA
# title: Address ranges
package gate.cidr

import data.gate.tf

# METADATA
# description: Whether a range, or one of a comma-separated list, is every IPv4 or every IPv6 address.
is_anywhere(ranges) if {
	some range in split(tf.any_id(ranges), ",")

	# Any address will do before `/0`, even one that the cloud has yet to assign.
	regex.match(`(?i)^(([0-9a-f.:]+|<id>)/0+|0\.0\.0\.0 *- *255(\.255){3}|[0:]+ *- *ffff(:ffff){7})$`, trim_space(range))
}

# METADATA
# description: >-
#   Whether a range, or one of a comma-separated list, is every address or a very wide public range: an IPv4 /8,
#   an IPv6 /16, or more.
# scope: document
is_open(ranges) if {
	some range in split(tf.any_id(ranges), ",")
	_is_wide(trim_space(range))
}

# Before so short a prefix, it does matter which address the cloud assigns.
is_open(ranges) if {
	regex.match(`<id>/0?[1-8]\b`, tf.any_id(ranges))
	some range in split(ranges, ",")
	_is_wide(trim_space(range))
}

# METADATA
# description: Whether an address or range lies within a range. Text that is neither lies within nothing.
is_within(inner, outer) if {
	net.cidr_is_valid(_as_range(outer))
	net.cidr_is_valid(_as_range(inner))
	net.cidr_contains(_as_range(outer), _as_range(inner))
}

# METADATA
# description: Whether an address or range lies within one that is reserved for private networks.
is_private(range) if {
	some private in {"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"}
	is_within(range, private)
}

# METADATA
# description: The ranges of a comma-separated list that are open, as a set for a finding's extent.
extent(ranges) := {trim_space(range) | some range in split(ranges, ","); is_open(range)}

_is_wide(range) if is_anywhere(range)

_is_wide(range) if {
	regex.match(`^\d+(\.\d+){3}/0?[1-8]$`, range)
	not regex.match(`^(10|127)\..*/0?8$`, range)
}

_is_wide(range) if {
	regex.match(`(?i)^[0-9a-f]*:[0-9a-f:]*/(0?[1-9]|1[0-6])$`, range)
	not regex.match(`(?i)^f[c-e][0-9a-f]{2}:.*/(0?[7-9]|1\d)$`, range)
}

# From one address to another, with a whole /8 between them.
_is_wide(range) if {
	regex.match(`^(0|[1-9]\d*)(\.\d+){3} *- *[1-9]\d*(\.\d+){3}$`, range)
	[first, last] := [to_number(split(trim_space(end), ".")[0]) | some end in split(range, "-")]
	last - first > _ragged_ends(range)
}

# Of IPv6, from one /16 to another.
_is_wide(range) if {
	[first, last] := [lower(split(trim_space(end), ":")[0]) | some end in split(range, "-"); contains(end, ":")]
	first != last
	not regex.match(`^f[c-e]..$`, first)
}

# An end that is not on the edge of its /8 leaves that one incomplete.
_ragged_ends(range) := (count([pattern |
	some pattern in [`^\d+\.0\.0\.0 *-`, `\.255\.255\.255$`]
	not regex.match(pattern, range)
]) + count([1 | regex.match(`^(10|127)\..*- *(10|127)\.`, range)])) - 1

_as_range(text) := trim_space(text) if {
	contains(text, "/")
} else := concat("", [trim_space(text), "/128"]) if {
	contains(text, ":")
} else := concat("", [trim_space(text), "/32"])
