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
