# METADATA
# title: Address groups do not open sensitive ports to the internet
# description: >-
#   A rule that names an address group looks restricted, but admits the internet once the group holds a /0 or
#   another very wide range.
# custom:
#   id: sg-address-group-open
#   severity: high
#   fix: Take that range out of the address group, and list the clients' ranges.
#   parameters: [database_ports, risky_ports]
package rules.sg_address_group_open

import data.gate.ports
import data.gate.tf
import data.huawei.address_groups
import data.huawei.security_groups

deny contains tf.graded(rule, "remote_address_group_id", message, extent) if {
	some group in input.resources.huaweicloud_vpc_address_group
	address_groups.is_open(group)
	some rule in tf.referrers(group, security_groups.rule_type, "remote_address_group_id")
	security_groups.allows(rule, "ingress")
	security_groups.carries(rule, {"tcp", "udp"})
	open := ports.among(security_groups.port_list(rule), security_groups.sensitive_ports)
	open != []
	message := sprintf("%s lets the internet reach port %s", [group.address, ports.describe(open)])
	ranges := address_groups.open_ranges(group)
	extent := {"rule": security_groups.extent(rule, open), "from": ranges, "covers": security_groups.judged}
}
