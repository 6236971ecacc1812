# METADATA
# title: Network ACLs do not admit all traffic
# description: An entry for every protocol from every address lets in whatever the entries before it did not think of.
# custom:
#   id: acl-allow-all
#   severity: high
#   fix: Name the `protocol` and `destination_port` that the subnet serves, or narrow `source_ip_address`.
package rules.acl_allow_all

import data.gate.tf
import data.huawei.network_acls

deny contains tf.finding(acl, ["ingress_rules", i, "protocol"], message) if {
	some acl in input.resources.huaweicloud_vpc_network_acl
	some i, entry in acl.values.ingress_rules
	entry.action == "allow"
	lower(entry.protocol) == "any"
	network_acls.is_open(acl, i)
	message := sprintf(`protocol is "any" for traffic from %s`, [network_acls.entry_source(acl, i)])
}
