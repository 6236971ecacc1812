# METADATA
# title: WAF domains require TLS 1.2
# description: >-
#   TLS 1.0 and 1.1 are deprecated, and offer no modern cipher. The default is not documented, so only a
#   declared version is judged.
# custom:
#   id: waf-weak-tls
#   severity: medium
#   fix: Set `tls = "TLS v1.2"`.
#   remedy:
#     set: {tls: TLS v1.2}
#     risk: Clients that cannot use TLS 1.2 can no longer connect.
package rules.waf_weak_tls

import data.gate.tf
import data.huawei.waf

deny contains tf.graded(domain, "tls", sprintf("tls is %q", [domain.values.tls]), extent) if {
	some domain in tf.resources(waf.domain_types)
	domain.values.tls in {"TLS v1.0", "TLS v1.1"}
	waf.accepts_https(domain)
	extent := {"TLS v1.0": 2, "TLS v1.1": 1}[domain.values.tls]
}
