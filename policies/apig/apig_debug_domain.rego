# METADATA
# title: API groups close their debugging domain
# description: The debugging domain reaches the same APIs, past any WAF or TLS setting on your own domain.
# custom:
#   id: apig-debug-domain
#   severity: low
#   fix: Remove `domain_access_enabled`, or set it to false.
#   remedy:
#     set: {domain_access_enabled: false}
#     risk: Clients that use the debugging domain name are cut off.
package rules.apig_debug_domain

import data.gate.tf

deny contains tf.finding(group, "domain_access_enabled", "domain_access_enabled is true") if {
	some group in input.resources.huaweicloud_apig_group
	group.values.domain_access_enabled == true
}
