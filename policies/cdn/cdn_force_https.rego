# METADATA
# title: CDN domains redirect HTTP to HTTPS
# description: A visitor who types the bare name stays on HTTP, although HTTPS is offered.
# custom:
#   id: cdn-force-https
#   severity: medium
#   fix: Once HTTPS is on, add a `force_redirect` block to `configs` with `enabled = true` and `type = "https"`.
package rules.cdn_force_https

import data.gate.tf
import data.huawei.cdn

deny contains tf.ungraded(domain, ["configs", 0, "force_redirect"], "No enabled redirect sends visitors to HTTPS") if {
	some domain in input.resources.huaweicloud_cdn_domain
	not cdn.forces_https(domain)
}
