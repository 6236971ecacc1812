# METADATA
# title: API domains redirect or refuse plain HTTP
# description: A client that is given an `http://` address keeps talking in clear, and nobody notices.
# custom:
#   id: apig-domain-no-redirect
#   severity: medium
#   fix: >-
#     Set `is_http_redirect_to_https = true` once the domain has a certificate, or close the port with
#     `ingress_http_port = -1`.
package rules.apig_domain_no_redirect

import data.gate.tf

deny contains tf.ungraded(domain, [], "is_http_redirect_to_https is false or not set, and the HTTP port is open") if {
	some domain in input.resources.huaweicloud_apig_group_domain_associate
	not domain.values.is_http_redirect_to_https
	tf.value(domain, "ingress_http_port", 80) != -1
}
