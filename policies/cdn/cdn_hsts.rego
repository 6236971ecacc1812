# METADATA
# title: CDN domains send HSTS
# description: Without it, a browser's first request may go over HTTP, where the redirect can be stripped.
# custom:
#   id: cdn-hsts
#   severity: low
#   fix: Once HTTPS is on, add an `hsts` block to `configs` with `enabled = true` and a `max_age`.
package rules.cdn_hsts

import data.gate.tf

deny contains tf.finding(domain, ["configs", 0, "hsts", 0, "enabled"], "hsts.enabled is false or not set") if {
	some domain in input.resources.huaweicloud_cdn_domain
	not domain.values.configs[0].hsts[0].enabled
}
