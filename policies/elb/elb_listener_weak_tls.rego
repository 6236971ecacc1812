# METADATA
# title: HTTPS listeners demand TLS 1.2 or later
# description: TLS 1.0 and 1.1 have known weaknesses, and a listener accepts both unless it is told otherwise.
# custom:
#   id: elb-listener-weak-tls
#   severity: high
#   fix: >-
#     Set `tls_ciphers_policy = "tls-1-2-strict"`. On `huaweicloud_lb_listener` that needs a provider newer than
#     1.72.1.
#   remedy:
#     set: {tls_ciphers_policy: tls-1-2-strict}
#     risk: Clients that cannot use TLS 1.2 with a strong cipher can no longer connect.
#   references:
#     - Huawei Config policy elb-predefined-security-policy-https-check
package rules.elb_listener_weak_tls

import data.gate.tf

deny contains tf.graded(listener, "tls_ciphers_policy", `tls_ciphers_policy is not set, so it is "tls-1-0"`, 2) if {
	some listener in _with_predefined_policy
	upper(listener.values.protocol) in {"HTTPS", "TERMINATED_HTTPS"}
	not tf.is_set(listener, "tls_ciphers_policy")
}

deny contains tf.graded(listener, "tls_ciphers_policy", sprintf("%q allows TLS older than 1.2", [policy]), extent) if {
	some listener in _with_predefined_policy
	upper(listener.values.protocol) in {"HTTPS", "TERMINATED_HTTPS", "TLS"}
	policy := listener.values.tls_ciphers_policy
	policy != ""
	not regex.match(`^tls-1-[23]`, policy)
	extent := _weakness(policy)
}

# A copy that names no policy has that of its original.
deny contains tf.graded(copy, "tls_ciphers_policy", sprintf("%q allows TLS older than 1.2", [policy]), extent) if {
	some copy in input.resources.huaweicloud_elb_listener_copy
	policy := copy.values.tls_ciphers_policy
	regex.match(`^(tls-1-[01]|hybrid-policy-1-0)`, policy)
	extent := _weakness(policy)
}

_with_predefined_policy contains listener if some listener in input.resources.huaweicloud_lb_listener

# A custom policy overrides the predefined one, and elb-custom-policy-weak-tls judges it.
_with_predefined_policy contains listener if {
	some listener in input.resources.huaweicloud_elb_listener
	not tf.is_set(listener, "security_policy_id")
}

_weakness(policy) := 1 if {
	startswith(policy, "tls-1-1")
} else := 2
