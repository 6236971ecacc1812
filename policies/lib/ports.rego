# METADATA
# title: Port lists
# description: A list is text such as `"22"`, `"80, 8000-8010"` or `"20:21"`, or one number.
package gate.ports

# METADATA
# description: The list as an array of `[first, last]`.
ranges(list) := [[to_number(bounds[0]), to_number(bounds[count(bounds) - 1])] |
	some item in split(sprintf("%v", [list]), ",")
	bounds := regex.find_n(`[1-9]\d*|0\b`, item, -1)
	count(bounds) > 0
]

# METADATA
# description: Whether the list holds the port.
covers(list, port) if {
	some [first, last] in ranges(list)
	first <= port
	port <= last
}

# METADATA
# description: Those of the wanted ports that the list holds, as a sorted array.
among(list, wanted) := sort({port | some port in wanted; covers(list, port)})

# METADATA
# description: Whether the list holds every port, even in several pieces.
covers_all(list) if {
	covers(list, 1)
	every range in ranges(list) {
		covers(list, min([range[1] + 1, 65535]))
	}
}

# METADATA
# description: Ports as text for a message, such as `22, 3389`.
describe(wanted) := concat(", ", [sprintf("%v", [port]) | some port in wanted])

# METADATA
# description: Ports as a finding's extent. As numbers, a higher port would count as worse, and not as another.
extent(open) := [sprintf("%v", [port]) | some port in open]

# METADATA
# description: A protocol's name or number as a finding's extent, in which any protocol holds each of the others.
protocol_extent(protocol) := object.get(_protocols, name, name) if name := lower(sprintf("%v", [protocol]))

_protocols := {"": "*", "-1": "*", "all": "*", "any": "*", "6": "tcp", "17": "udp"}
