# METADATA
# title: WAF domains accept HTTPS
# description: Visitors can reach the site only in clear, passwords and cookies included.
# custom:
#   id: waf-plain-http
#   severity: medium
#   fix: Add a `server` block with `client_protocol = "HTTPS"`, and set `certificate_id`.
package rules.waf_plain_http

import data.gate.tf
import data.huawei.waf

deny contains tf.ungraded(domain, "server", `No server block has client_protocol "HTTPS"`) if {
	some domain in tf.resources(waf.domain_types)
	not waf.accepts_https(domain)
}
