# METADATA
# title: SWR registries ask who is pulling
# description: >-
#   Anyone who can reach the registry can pull its public images without logging in, and leaves no name in the
#   logs.
# custom:
#   id: swr-anonymous-access
#   severity: high
#   fix: Remove `anonymous_access`, or set it to false.
#   remedy:
#     set: {anonymous_access: false}
#     risk: Images can no longer be pulled without logging in.
package rules.swr_anonymous_access

import data.gate.tf

deny contains tf.finding(registry, "anonymous_access", "anonymous_access is true") if {
	some registry in input.resources.huaweicloud_swr_enterprise_instance
	registry.values.anonymous_access == true
}
