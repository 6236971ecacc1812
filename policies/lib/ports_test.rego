package gate.ports_test

import data.gate.ports

test_lists_are_read_as_ranges if {
	ports.ranges(" 80, 8000 - 8010,20:21,022") == [[80, 80], [8000, 8010], [20, 21], [22, 22]]
	ports.ranges(443) == [[443, 443]]
	ports.ranges("0-100") == [[0, 100]]
}

test_ports_are_compared_as_numbers if {
	ports.covers("20-25", 22)
	not ports.covers("2200-2222", 22)
	ports.among("22,3000-4000", {3389, 22, 23}) == [22, 3389]
}

test_pieces_can_add_up_to_every_port if {
	ports.covers_all("1-65535")
	ports.covers_all("1025-65535,0-1024")
	not ports.covers_all("1-21,23-65535")
	not ports.covers_all("2-65535")
}
