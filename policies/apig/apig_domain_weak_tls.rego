# METADATA
# title: API domains require TLS 1.2
# description: >-
#   TLS 1.1 is deprecated, and offers no modern cipher. The default differs by region, so only a declared
#   version is judged.
# custom:
#   id: apig-domain-weak-tls
#   severity: medium
#   fix: Set `min_ssl_version = "TLSv1.2"`.
#   remedy:
#     set: {.: TLSv1.2}
#     risk: Clients that cannot use TLS 1.2 can no longer connect.
package rules.apig_domain_weak_tls

import data.gate.tf

deny contains tf.finding(domain, "min_ssl_version", `min_ssl_version is "TLSv1.1"`) if {
	some domain in input.resources.huaweicloud_apig_group_domain_associate
	domain.values.min_ssl_version == "TLSv1.1"
}

deny contains tf.finding(group, ["url_domains", i, "min_ssl_version"], `min_ssl_version is "TLSv1.1"`) if {
	some group in input.resources.huaweicloud_apig_group
	some i, domain in group.values.url_domains
	domain.min_ssl_version == "TLSv1.1"
}
