# METADATA
# title: APIs accept only encrypted requests
# description: Over HTTP, the callers' tokens and data can be read and changed on the way.
# custom:
#   id: apig-api-plain-http
#   severity: high
#   fix: Set `request_protocol = "HTTPS"`.
#   remedy:
#     set: {request_protocol: HTTPS}
#     risk: Clients that call the API over plain HTTP are refused.
package rules.apig_api_plain_http

import data.gate.tf

deny contains tf.graded(api, "request_protocol", message, extent) if {
	some api in tf.resources({"huaweicloud_api_gateway_api", "huaweicloud_apig_api"})
	api.values.request_protocol in {"HTTP", "BOTH"}
	message := sprintf("request_protocol is %q, which admits plain HTTP", [api.values.request_protocol])
	extent := {"BOTH": 1, "HTTP": 2}[api.values.request_protocol]
}
