# METADATA
# title: Kubernetes API servers have no public address
# description: With an EIP, a leaked kubeconfig or a flaw in the API server can be used from anywhere.
# custom:
#   id: cce-public-api
#   severity: high
#   fix: Remove `eip` (`eip_id` on an Autopilot cluster), and run kubectl from inside the VPC or through a VPN.
#   remedy:
#     at: [eip, eip_id]
#     remove: [.]
#     risk: Whoever reaches the API server over the internet is cut off.
#   references:
#     - Huawei Config policy cce-endpoint-public-access
package rules.cce_public_api

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(cluster, "eip", "eip gives the API server a public address") if {
	some cluster in input.resources.huaweicloud_cce_cluster
	tf.is_set(cluster, "eip")
}

deny contains tf.finding(cluster, path, "clusterExternalIP gives the API server a public address") if {
	some cluster in input.resources.huaweicloud_cce_cluster
	path := ["extend_param", "clusterExternalIP"]
	tf.is_set(cluster, path)
}

deny contains tf.finding(cluster, "eip_id", "eip_id gives the API server a public address") if {
	some cluster in input.resources.huaweicloud_cce_autopilot_cluster
	tf.is_set(cluster, "eip_id")
}

deny contains finding if some finding in addresses.bound("huaweicloud_cce_cluster")

deny contains finding if some finding in addresses.bound("huaweicloud_cce_autopilot_cluster")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_cce_autopilot_clusters",
	"huaweicloud_cce_cluster",
	"huaweicloud_cce_clusters",
})
