# METADATA
# title: Graphs have no public address
# description: A graph database on the internet is guarded by its security group alone.
# custom:
#   id: ges-public-ip
#   severity: high
#   fix: Remove the `public_ip` block, and reach the graph from its VPC.
package rules.ges_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(instance, ["public_ip", i, "public_bind_type"], message) if {
	some instance in input.resources.huaweicloud_ges_graph
	some i, address in instance.values.public_ip
	address.public_bind_type in {"auto_assign", "bind_existing"}
	message := sprintf("public_bind_type is %q", [address.public_bind_type])
}

# The provider sends the address even without a bind type.
deny contains tf.finding(instance, ["public_ip", i, "eip_id"], "eip_id gives the graph a public address") if {
	some instance in input.resources.huaweicloud_ges_graph
	some i, address in instance.values.public_ip
	tf.is_set(instance, ["public_ip", i, "eip_id"])
	not object.get(address, "public_bind_type", "") in {"auto_assign", "bind_existing"}
}

deny contains finding if some finding in addresses.bound("huaweicloud_ges_graph")
