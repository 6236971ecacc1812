# METADATA
# title: Firewall rules do not let all traffic out
# description: >-
#   A server that is broken into can then reach any address on any port, to fetch tools or to send data away.
# custom:
#   id: cfw-outbound-open
#   severity: medium
#   fix: List the destinations or domain names, and the ports, that the servers need.
package rules.cfw_outbound_open

import data.gate.cidr
import data.gate.tf
import data.huawei.firewalls

deny contains tf.finding(rule, "destination_addresses", sprintf("Every service may go to %s", [range])) if {
	some rule in input.resources.huaweicloud_cfw_acl_rule
	rule.values.status == 1
	rule.values.action_type == 0
	rule.values.direction == 1
	some range in firewalls.destinations(rule)
	cidr.is_open(range)
	_has_every_service(rule)
}

_has_every_service(rule) if firewalls.names_no_service(rule)

_has_every_service(rule) if {
	some service in rule.values.custom_services
	service.protocol == -1
}
