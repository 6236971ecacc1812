# METADATA
# title: CDN domains require TLS 1.2
# description: >-
#   TLS 1.0 and 1.1 are deprecated, and offer no modern cipher. TLS 1.1 is on unless the versions are listed.
# custom:
#   id: cdn-weak-tls
#   severity: medium
#   fix: Set `tls_version = "TLSv1.2,TLSv1.3"` in `configs.https_settings`.
#   remedy:
#     set: {.: "TLSv1.2,TLSv1.3"}
#     risk: Clients that cannot use TLS 1.2 can no longer connect.
#   references:
#     - Huawei Config policy cdn-security-policy-check
package rules.cdn_weak_tls

import data.gate.tf
import data.huawei.cdn

_path := ["configs", 0, "https_settings", 0, "tls_version"]

deny contains tf.graded(domain, _path, "tls_version is not set, so TLSv1.1 is accepted", ["tlsv1.1"]) if {
	some domain in input.resources.huaweicloud_cdn_domain
	cdn.serves_https(domain)
	not tf.is_set(domain, _path)
}

deny contains tf.graded(domain, _path, sprintf("tls_version is %q", [versions]), extent) if {
	some domain in input.resources.huaweicloud_cdn_domain
	cdn.serves_https(domain)
	versions := tf.value(domain, _path, "")
	regex.match(`(?i)TLSv1\.[01]`, versions)
	extent := regex.find_n(`tlsv1\.[01]`, lower(versions), -1)
}
