# METADATA
# title: Address ranges
package gate.cidr

import data.gate.tf

# METADATA
# description: Whether a range, or one of a comma-separated list, is every IPv4 or every IPv6 address.
is_anywhere(ranges) if {
	some range in split(tf.any_id(ranges), ",")
	regex.match(`(?i)^([0-9a-f.:]+/0+|0\.0\.0\.0 *- *255(\.255){3}|[0:]+ *- *ffff(:ffff){7})$`, trim_space(range))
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
# description: Which of `IPv4` and `IPv6` a comma-separated list admits every address of, as a set.
families(ranges) := {_family(range) | some range in split(ranges, ","); is_anywhere(range)}

_family(range) := "IPv6" if {
	contains(range, ":")
} else := "IPv4"

_as_range(text) := trim_space(text) if {
	contains(text, "/")
} else := concat("", [trim_space(text), "/128"]) if {
	contains(text, ":")
} else := concat("", [trim_space(text), "/32"])
