# METADATA
# title: Interface endpoints have an allow-list
# description: Otherwise every host that can route to the subnet can use the service behind the endpoint.
# custom:
#   id: vpcep-endpoint-whitelist
#   severity: low
#   fix: Set `enable_whitelist = true` and list the clients' ranges in `whitelist`.
package rules.vpcep_endpoint_whitelist

import data.gate.cidr
import data.gate.tf

# Only an interface endpoint lies in a subnet; a gateway endpoint has no allow-list.
deny contains tf.ungraded(endpoint, "enable_whitelist", "enable_whitelist is false or not set") if {
	some endpoint in input.resources.huaweicloud_vpcep_endpoint
	tf.is_set(endpoint, "network_id")
	not endpoint.values.enable_whitelist
}

deny contains tf.graded(endpoint, "whitelist", message, range) if {
	some endpoint in input.resources.huaweicloud_vpcep_endpoint
	endpoint.values.enable_whitelist
	some range in endpoint.values.whitelist
	is_string(range)
	cidr.is_open(range)
	message := sprintf("whitelist holds %s, which is far wider than a VPC", [range])
}
