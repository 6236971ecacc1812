# METADATA
# title: CDN domains serve HTTPS
# description: Over HTTP, pages and downloads can be read and altered between the edge and the visitor.
# custom:
#   id: cdn-https
#   severity: high
#   fix: Set `https_enabled = true` in `configs.https_settings`, with a certificate.
#   references:
#     - Huawei Config policy cdn-enable-https-certificate
package rules.cdn_https

import data.gate.tf
import data.huawei.cdn

deny contains tf.ungraded(domain, ["configs", 0, "https_settings", 0, "https_enabled"], message) if {
	some domain in input.resources.huaweicloud_cdn_domain
	not cdn.serves_https(domain)
	message := "https_enabled is false or not set, and no certificate is associated"
}

# It switches HTTPS off even where the domain's own settings have it on.
deny contains tf.ungraded(certificate, "https_switch", "https_switch is 0, which turns HTTPS off") if {
	some certificate in input.resources.huaweicloud_cdn_certificate_associate_domains
	certificate.values.https_switch == 0
	not _has_failing_domain(certificate)
}

_has_failing_domain(certificate) if {
	some link in certificate.refs.domain_names
	domain := input.resources.huaweicloud_cdn_domain[link.address]
	not cdn.serves_https(domain)
}
