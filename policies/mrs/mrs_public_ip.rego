# METADATA
# title: MRS clusters have no public address
# description: The EIP exposes the cluster's Manager, which controls every node and service.
# custom:
#   id: mrs-public-ip
#   severity: high
#   fix: >-
#     Remove `eip_id` and `public_ip`, and reach Manager through a VPN or a bastion host. Changing them replaces
#     an existing cluster.
#   references:
#     - Huawei Config policy mrs-cluster-no-public-ip
package rules.mrs_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(cluster, argument, sprintf("%s gives the cluster a public address", [argument])) if {
	some cluster in input.resources.huaweicloud_mapreduce_cluster
	some argument in ["eip_id", "public_ip"]
	tf.is_set(cluster, argument)
}

deny contains finding if some finding in addresses.bound("huaweicloud_mapreduce_cluster")

deny contains finding if some finding in addresses.bound("huaweicloud_mrs_cluster")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_mapreduce_cluster_nodes",
	"huaweicloud_mapreduce_clusters",
})
