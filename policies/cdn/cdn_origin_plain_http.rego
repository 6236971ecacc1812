# METADATA
# title: CDN fetches from the origin over HTTPS
# description: Content that is altered between the origin and the edge is cached, and served to every visitor.
# custom:
#   id: cdn-origin-plain-http
#   severity: medium
#   fix: Serve the origin over HTTPS, and set `origin_protocol = "https"` in `configs`.
#   references:
#     - Huawei Config policy cdn-origin-protocol-no-http
package rules.cdn_origin_plain_http

import data.gate.tf
import data.huawei.cdn

_path := ["configs", 0, "origin_protocol"]

deny contains tf.graded(domain, _path, `origin_protocol is "http", which is the default`, 2) if {
	some domain in input.resources.huaweicloud_cdn_domain
	tf.value(domain, _path, "") in {"http", ""}
}

deny contains tf.graded(domain, _path, `origin_protocol is "follow", and visitors are not redirected to HTTPS`, 1) if {
	some domain in input.resources.huaweicloud_cdn_domain
	tf.value(domain, _path, "") == "follow"
	not cdn.forces_https(domain)
}
