# METADATA
# title: What Cloud Firewall rules admit
package huawei.firewalls

import data.gate.ports
import data.gate.tf

# Whether a rule is switched on, allows what it matches, and is not for outbound traffic.
admits(rule) if {
	rule.values.status == 1
	rule.values.action_type == 0
	tf.value(rule, "direction", 0) == 0
}

names_no_service(rule) if {
	not tf.is_set(rule, "custom_services")
	not tf.is_set(rule, "custom_service_groups")
	not tf.is_set(rule, "predefined_service_groups")
}

# Those of the wanted ports that a service reaches. The protocols are -1 for any, 6 for TCP, 17 for UDP.
reached(service, wanted) := wanted if service.protocol == -1

reached(service, wanted) := ports.among(service.dest_port, wanted) if service.protocol in {6, 17}

# The provider sends 0.0.0.0/0 for an end of an ACL rule that nothing names.
sources(rule) := array.concat(tf.value(rule, "source_addresses", []), ["0.0.0.0/0" |
	not tf.is_set(rule, "source_addresses")
	not tf.is_set(rule, "source_region_list")
	not tf.is_set(rule, "source_address_groups")
	not tf.is_set(rule, "source_predefined_groups")
])

destinations(rule) := array.concat(tf.value(rule, "destination_addresses", []), ["0.0.0.0/0" |
	not tf.is_set(rule, "destination_addresses")
	not tf.is_set(rule, "destination_region_list")
	not tf.is_set(rule, "destination_address_groups")
	not tf.is_set(rule, "destination_domain_address_name")
	not tf.is_set(rule, "destination_domain_group_id")
])
