# METADATA
# title: DNAT rules do not publish SSH, RDP, databases or other risky ports
# description: The service is then on the internet. Scanners find it on any external port.
# custom:
#   id: nat-dnat-admin-port
#   severity: high
#   fix: Remove the rule, and reach the host through a VPN or a bastion.
#   parameters: [database_ports, risky_ports]
package rules.nat_dnat_admin_port

import data.gate.ports
import data.gate.tf
import data.huawei.security_groups

deny contains tf.graded(rule, argument, sprintf("Internal port %s is published", [ports.describe(open)]), extent) if {
	some rule in input.resources.huaweicloud_nat_dnat_rule
	some argument in ["internal_service_port", "internal_service_port_range"]
	open := ports.among(rule.values[argument], security_groups.sensitive_ports)
	open != []
	extent := security_groups.published(rule, open)
}
