# METADATA
# title: No rule opens every port to the internet
# description: Every service on the host is then exposed, including those installed later.
# custom:
#   id: sg-all-ports-open
#   severity: critical
#   fix: Name the `protocol` and `ports` that are served, or narrow `remote_ip_prefix`.
package rules.sg_all_ports_open

import data.gate.cidr
import data.gate.ports
import data.gate.tf
import data.huawei.security_groups

deny contains tf.graded(rule, "remote_ip_prefix", message, extent) if {
	some rule in input.resources[security_groups.rule_type]
	security_groups.allows(rule, "ingress")
	security_groups.is_from_anywhere(rule)
	security_groups.carries(rule, {"tcp", "udp"})
	ports.covers_all(security_groups.port_list(rule))
	message := sprintf("Every port is open to %s", [security_groups.remote(rule)])
	extent := security_groups.extent(rule, [])
}

deny contains tf.finding(group, ["rule", i, "cidr"], sprintf("Every port is open to %s", [rule.cidr])) if {
	some group in input.resources.huaweicloud_compute_secgroup_v2
	some i, rule in group.values.rule
	cidr.is_open(rule.cidr)
	lower(rule.ip_protocol) in {"tcp", "udp"}
	ports.covers_all(security_groups.inline_port_list(rule))
}

deny contains tf.finding(rule, "remote_ip_prefix", sprintf("Every port is open to %s", [source])) if {
	some rule in input.resources.huaweicloud_iec_security_group_rule
	security_groups.carries(rule, {"tcp", "udp"})
	ports.covers_all(security_groups.edge_port_list(rule))
	source := security_groups.remote(rule)
}
