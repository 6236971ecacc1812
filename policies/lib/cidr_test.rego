package gate.cidr_test

import data.gate.cidr

test_any_zero_length_prefix_is_anywhere if {
	every ranges in ["0.0.0.0/0", "::/0", "10.0.0.0/0", "10.0.0.0/8, 0.0.0.0/0", "0.0.0.0-255.255.255.255"] {
		cidr.is_anywhere(ranges)
	}
}

test_the_whole_ipv6_range_is_anywhere if {
	cidr.is_anywhere("::-FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF")
	not cidr.is_anywhere("::-ffff::")
}

test_narrower_ranges_are_not_anywhere if {
	every ranges in ["10.0.0.0/8", "0.0.0.0/32", "10.0.0.0/20", "", "office"] {
		not cidr.is_anywhere(ranges)
	}
}

test_addresses_and_ranges_lie_within_wider_ones if {
	cidr.is_within("10.1.2.3", "10.0.0.0/8")
	cidr.is_within("fd00::1", "fc00::/7")
	not cidr.is_within("10.0.0.0/7", "10.0.0.0/8")
	not cidr.is_within("office", "10.0.0.0/8")
}

test_private_ranges if {
	cidr.is_private("192.168.1.0/24")
	not cidr.is_private("203.0.113.7")
}
