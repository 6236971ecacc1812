# METADATA
# title: DWS clusters have no public address
# description: An EIP puts the warehouse's login within reach of the whole internet.
# custom:
#   id: dws-public-ip
#   severity: high
#   fix: Remove the `public_ip` block or the association. Connect from inside the VPC, or through a VPN.
package rules.dws_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(cluster, ["public_ip", i, "public_bind_type"], message) if {
	some cluster in input.resources.huaweicloud_dws_cluster
	some i, address in cluster.values.public_ip
	address.public_bind_type in {"auto_assign", "bind_existing"}
	message := sprintf("public_bind_type is %q", [address.public_bind_type])
}

deny contains tf.finding(binding, "cluster_id", "An EIP is bound to the DWS cluster") if {
	some binding in input.resources.huaweicloud_dws_cluster_eip_associate
}

# An update binds this address, whatever the bind type is.
deny contains tf.finding(cluster, ["public_ip", i, "eip_id"], "eip_id gives the cluster a public address") if {
	some cluster in input.resources.huaweicloud_dws_cluster
	some i, address in cluster.values.public_ip
	tf.is_set(cluster, ["public_ip", i, "eip_id"])
	not object.get(address, "public_bind_type", "") in {"auto_assign", "bind_existing"}
}

deny contains finding if some finding in addresses.bound("huaweicloud_dws_cluster")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_dws_cluster_cns",
	"huaweicloud_dws_cluster_topo_rings",
	"huaweicloud_dws_clusters",
})
