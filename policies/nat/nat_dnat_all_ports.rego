# METADATA
# title: DNAT rules do not publish a whole host
# description: Every port of the host is then on the internet, as if it had an EIP of its own.
# custom:
#   id: nat-dnat-all-ports
#   severity: high
#   fix: Set `protocol` to `tcp` or `udp`, with one rule for each port that is served.
package rules.nat_dnat_all_ports

import data.gate.ports
import data.gate.tf

deny contains tf.ungraded(rule, "protocol", `protocol is "any", so every port is forwarded`) if {
	some rule in input.resources.huaweicloud_nat_dnat_rule
	lower(rule.values.protocol) in {"any", "0"}
}

deny contains tf.ungraded(rule, "internal_service_port_range", sprintf("%q is every port", [range])) if {
	some rule in input.resources.huaweicloud_nat_dnat_rule
	range := rule.values.internal_service_port_range
	ports.covers_all(range)
}
