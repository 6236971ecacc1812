# METADATA
# title: Graphs use HTTPS
# description: Without the security mode, queries and their results cross the network in clear.
# custom:
#   id: ges-https
#   severity: high
#   fix: Set `enable_https = true`.
#   remedy:
#     set: {enable_https: true}
#     risk: Clients that connect over plain HTTP are refused.
package rules.ges_https

import data.gate.tf

deny contains tf.ungraded(instance, "enable_https", "enable_https is false") if {
	some instance in input.resources.huaweicloud_ges_graph
	instance.values.enable_https == false
}
