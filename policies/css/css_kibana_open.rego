# METADATA
# title: Kibana is not open to the whole internet
# description: Kibana's console can query and change every index, and its login page is then open to anyone.
# custom:
#   id: css-kibana-open
#   severity: high
#   fix: Remove `kibana_public_access`, or set `whitelist_enabled = true` and list your own ranges in `whitelist`.
#   remedy:
#     remove: [kibana_public_access]
#     risk: Whoever reaches Kibana over the internet is cut off.
package rules.css_kibana_open

import data.gate.tf
import data.huawei.css

deny contains tf.finding(cluster, ["kibana_public_access", i], message) if {
	some cluster in input.resources.huaweicloud_css_cluster
	some i, access in cluster.values.kibana_public_access
	css.admits_anyone(access)
	message := "Kibana is public, and its allow-list is off or admits everyone"
}
