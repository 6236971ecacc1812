# METADATA
# title: CSS clusters have no public address
# description: >-
#   A search cluster on the internet exposes all of its indices to one guessed password. The finding is critical
#   when no allow-list limits who may try.
# custom:
#   id: css-public-access
#   severity: high
#   fix: Remove the `public_access` block, and use `vpcep_endpoint` for clients in other VPCs.
#   remedy:
#     at: [public_access]
#     remove: [public_access]
#     risk: Whoever reaches the cluster over the internet is cut off.
#   references:
#     - Huawei Config policy css-cluster-no-public-zone
package rules.css_public_access

import data.gate.tf
import data.huawei.addresses
import data.huawei.css

deny contains tf.graded(cluster, ["public_access", i], message, extent) if {
	some cluster in input.resources.huaweicloud_css_cluster
	some i, access in cluster.values.public_access
	not css.admits_anyone(access)
	message := "The public_access block gives the cluster a public address"
	extent := {"whitelist": [trim_space(range) | some range in split(access.whitelist, ",")], "whitelist_enabled": []}
}

deny contains finding if {
	some cluster in input.resources.huaweicloud_css_cluster
	some i, access in cluster.values.public_access
	css.admits_anyone(access)
	finding := {
		"resource": cluster.address,
		"path": ["public_access", i],
		"severity": "critical",
		"extent": {"whitelist": "*", "whitelist_enabled": []},
		"message": "The cluster has a public address, and its allow-list is off or admits everyone",
	}
}

deny contains finding if some finding in addresses.bound("huaweicloud_css_cluster")

deny contains finding if some finding in addresses.bound("huaweicloud_css_logstash_cluster")

deny contains finding if some finding in addresses.bound_by_lookup({"huaweicloud_css_clusters"})
