# METADATA
# title: CSS clusters use HTTPS
# description: Over HTTP, the password, queries and documents cross the network in clear.
# custom:
#   id: css-https
#   severity: high
#   fix: >-
#     Set `https_enabled = true` together with `security_mode = true`. Changing `https_enabled` replaces an
#     existing cluster.
#   remedy:
#     at: [https_enabled]
#     set: {https_enabled: true}
#     risk: Clients that connect over plain HTTP are refused.
#   references:
#     - Huawei Config policy css-cluster-https-required
package rules.css_https

import data.gate.tf

deny contains tf.finding(cluster, "https_enabled", "https_enabled is false or not set") if {
	some cluster in input.resources.huaweicloud_css_cluster
	not cluster.values.https_enabled
}

deny contains tf.finding(cluster, "security_mode", message) if {
	some cluster in input.resources.huaweicloud_css_cluster
	cluster.values.https_enabled == true
	not cluster.values.security_mode
	message := "https_enabled has no effect, since security_mode is false or not set"
}
