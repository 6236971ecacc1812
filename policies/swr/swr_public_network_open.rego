# METADATA
# title: Registries do not admit the whole internet
# description: >-
#   With public access on and an allow-list that holds everyone, one leaked credential is enough to pull or replace
#   images.
# custom:
#   id: swr-public-network-open
#   severity: high
#   fix: >-
#     List only the addresses of your pipelines and offices, or set `public_network_access_control_status =
#     "Disable"`.
package rules.swr_public_network_open

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(registry, [_list, i, "ip"], sprintf("The allow-list holds %s", [entry.ip])) if {
	some registry in input.resources.huaweicloud_swr_enterprise_instance

	# Left out, the status stays as it was, and the list is sent all the same.
	tf.value(registry, "public_network_access_control_status", "") != "Disable"
	some i, entry in registry.values[_list]
	cidr.is_open(entry.ip)
}

_list := "public_network_access_white_ip_list"
