# METADATA
# title: Firewall rules do not open sensitive ports to the internet
# description: >-
#   A rule that lets any source reach every service, or an administration or database port, takes the firewall out
#   of the way of those who scan for them.
# custom:
#   id: cfw-inbound-open
#   severity: high
#   fix: Name the ranges that need access as the source, and list only the ports that are meant to be public.
#   parameters: [database_ports, risky_ports]
package rules.cfw_inbound_open

import data.gate.cidr
import data.gate.ports
import data.gate.tf
import data.huawei.firewalls
import data.huawei.security_groups

deny contains tf.graded(rule, "source_addresses", _message(source, open), extent) if {
	some rule in input.resources.huaweicloud_cfw_acl_rule
	firewalls.admits(rule)
	some source in firewalls.sources(rule)
	cidr.is_open(source)
	open := {port | some service in rule.values.custom_services; some port in firewalls.reached(service, _sensitive)}
	count(open) > 0
	extent := _extent(rule, source, _reach(rule.values.custom_services))
}

deny contains tf.graded(rule, "source_addresses", _everything(source), _extent(rule, source, "*")) if {
	some rule in input.resources.huaweicloud_cfw_acl_rule
	firewalls.admits(rule)
	some source in firewalls.sources(rule)
	cidr.is_open(source)
	firewalls.names_no_service(rule)
	_has_sensitive_application(rule)
}

deny contains tf.graded(rule, "source", _message(source, open), extent) if {
	some rule in input.resources.huaweicloud_cfw_protection_rule
	firewalls.admits(rule)
	some source in _addresses(rule.values.source[0])
	cidr.is_open(source)
	open := {port | some service in _services(rule); some port in firewalls.reached(service, _sensitive)}
	count(open) > 0
	extent := {
		"from": source,
		"to": [address | some end in rule.values.destination; some address in _addresses(end)],
		"services": _reach(_services(rule)),
		"covers": ["service"],
	}
}

# No stack declares these groups, so their ports cannot be read, and any of them may be sensitive.
deny contains tf.finding(rule, "predefined_service_groups", message) if {
	some rule in input.resources.huaweicloud_cfw_acl_rule
	tf.is_set(rule, "predefined_service_groups")
	firewalls.admits(rule)
	some source in firewalls.sources(rule)
	cidr.is_open(source)
	message := sprintf("The rule admits %s to predefined services, and does not name their ports", [source])
}

# The bodies for groups loop on the members, so that the rule still applies to a cloud that lacks them.
deny contains tf.finding(rule, path, _message(member.values.address, open)) if {
	some member in input.resources.huaweicloud_cfw_address_group_member
	cidr.is_open(member.values.address)
	some group in tf.refs(member, "group_id")
	some [type, argument, path] in [
		["huaweicloud_cfw_acl_rule", "source_address_groups", "source_address_groups"],
		["huaweicloud_cfw_protection_rule", "source.address_group", ["source", 0, "address_group"]],
		["huaweicloud_cfw_protection_rule", "source.address_set_id", ["source", 0, "address_set_id"]],
	]
	some rule in tf.referrers(group, type, argument)
	firewalls.admits(rule)
	open := {port | some service in _every_service(type, rule); some port in firewalls.reached(service, _sensitive)}
	count(open) > 0
}

deny contains tf.finding(rule, path, _message(source, open)) if {
	some member in input.resources.huaweicloud_cfw_service_group_member
	open := {port | some port in firewalls.reached(member.values, _sensitive)}
	count(open) > 0
	some group in tf.refs(member, "group_id")
	some [type, argument, path] in _service_groups
	some rule in tf.referrers(group, type, argument)
	firewalls.admits(rule)
	some source in _own_sources(type, rule)
	cidr.is_open(source)
}

# Where a rule names its service groups: the type, the link and the path.
_service_groups := [
	["huaweicloud_cfw_acl_rule", "custom_service_groups.group_ids", ["custom_service_groups", 0, "group_ids"]],
	["huaweicloud_cfw_protection_rule", "service.service_group", ["service", 0, "service_group"]],
	["huaweicloud_cfw_protection_rule", "service.service_set_id", ["service", 0, "service_set_id"]],
]

_every_service(type, rule) := array.concat(_own_services(type, rule), [member.values |
	some [holder, argument, _] in _service_groups
	holder == type
	some group in tf.refs(rule, argument)
	some member in tf.referrers(group, "huaweicloud_cfw_service_group_member", "group_id")
])

_own_services("huaweicloud_cfw_acl_rule", rule) := array.concat(tf.value(rule, "custom_services", []), [service |
	_may_reach_any_port(rule)
	service := {"protocol": -1}
])

_own_services("huaweicloud_cfw_protection_rule", rule) := _services(rule)

_own_sources("huaweicloud_cfw_acl_rule", rule) := firewalls.sources(rule)

_own_sources("huaweicloud_cfw_protection_rule", rule) := _addresses(rule.values.source[0])

_may_reach_any_port(rule) if tf.is_set(rule, "predefined_service_groups")

_may_reach_any_port(rule) if {
	firewalls.names_no_service(rule)
	_has_sensitive_application(rule)
}

_sensitive := security_groups.sensitive_ports

_has_sensitive_application(rule) if not tf.is_set(rule, "applications")

_has_sensitive_application(rule) if {
	some application in rule.values.applications
	application in {"ANY", "MYSQL", "RDP", "RDPS", "SSH", "VNC"}
}

_addresses(end) := array.concat([object.get(end, "address", "")], object.get(end, "ip_address", []))

_services(rule) := array.concat(rule.values.service, tf.value(rule, ["service", 0, "custom_service"], []))

_everything(source) := sprintf("The rule admits %s, and names no port", [source])

_message(source, open) := sprintf("The rule lets %s reach port %s", [source, ports.describe(sort(open))])

_extent(rule, source, services) := {
	"from": source,
	"to": _listed(rule, "destination_addresses"),
	"services": services,
	"applications": [replace(name, "ANY", "*") | some name in _listed(rule, "applications")],
	"covers": ["custom_services", "destination_addresses"],
}

_listed(rule, argument) := rule.values[argument] if {
	count(rule.values[argument]) > 0
} else := ["*"]

# One item a port, so that splitting or joining services changes nothing.
_reach(services) := {{"protocol": ports.protocol_extent(service.protocol), "port": port, "source_port": source} |
	some service in services
	source := regex.replace(sprintf("%v", [object.get(service, "source_port", "")]), `^([01]-65535)?$`, "*")
	some port in ports.extent(firewalls.reached(service, _sensitive))
}
