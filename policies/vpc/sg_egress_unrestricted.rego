# METADATA
# title: Outbound traffic is restricted
# description: A compromised host can otherwise fetch tools from anywhere and send data out over any protocol.
# custom:
#   id: sg-egress-unrestricted
#   severity: low
#   fix: Name the `protocol` and `ports` that the hosts need, or narrow `remote_ip_prefix`.
package rules.sg_egress_unrestricted

import data.gate.tf
import data.huawei.security_groups

deny contains tf.finding(rule, "protocol", message) if {
	some rule in input.resources[security_groups.rule_type]
	security_groups.allows(rule, "egress")
	security_groups.is_from_anywhere(rule)
	not tf.is_set(rule, "protocol")
	message := sprintf("protocol is not set, so all traffic may go to %s", [security_groups.remote(rule)])
}
