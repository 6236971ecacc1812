# METADATA
# title: APIs call their backends over HTTPS
# description: What the caller sent encrypted goes on from the gateway in clear.
# custom:
#   id: apig-backend-plain-http
#   severity: medium
#   fix: >-
#     Serve the backend over HTTPS, and set `request_protocol = "HTTPS"` in `web` and each `web_policy`. On
#     `huaweicloud_api_gateway_api`, set `protocol` in `http_backend`.
package rules.apig_backend_plain_http

import data.gate.tf

deny contains tf.finding(api, [kind, i, "request_protocol"], message) if {
	some api in input.resources.huaweicloud_apig_api
	some kind in ["web", "web_policy"]
	some i, backend in api.values[kind]
	backend.request_protocol == "HTTP"
	message := sprintf(`The request_protocol of %s is "HTTP"`, [kind])
}

deny contains tf.finding(api, ["http_backend", 0, "protocol"], `The protocol of http_backend is "HTTP"`) if {
	some api in input.resources.huaweicloud_api_gateway_api
	api.values.http_backend[0].protocol == "HTTP"
}
