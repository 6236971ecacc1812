# METADATA
# title: Custom security policies demand TLS 1.2 or later
# description: TLS 1.0 and 1.1 have known weaknesses, and every listener that uses the policy accepts them.
# custom:
#   id: elb-custom-policy-weak-tls
#   severity: high
#   fix: Keep only `TLSv1.2` and `TLSv1.3` in `protocols`.
#   remedy:
#     set: {protocols: {without: [TLSv1, TLSv1.0, TLSv1.1]}}
#     risk: Clients that cannot use TLS 1.2 can no longer connect.
package rules.elb_custom_policy_weak_tls

import data.gate.tf

deny contains tf.graded(policy, ["protocols", i], sprintf("protocols holds %q", [protocol]), extent) if {
	some policy in input.resources.huaweicloud_elb_security_policy
	some i, protocol in policy.values.protocols
	protocol in {"TLSv1", "TLSv1.0", "TLSv1.1"}
	extent := {"TLSv1": 2, "TLSv1.0": 2, "TLSv1.1": 1}[protocol]
}
