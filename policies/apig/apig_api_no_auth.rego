# METADATA
# title: APIs authenticate their callers
# description: Anyone who can reach the gateway can call the API, and the backend is left to defend itself.
# custom:
#   id: apig-api-no-auth
#   severity: high
#   fix: >-
#     Set `security_authentication` to `"APP"`, `"IAM"` or `"AUTHORIZER"`. Waive the rule for an API that is meant
#     for everyone. On `huaweicloud_api_gateway_api`, the argument is `auth_type`.
#   references:
#     - Huawei Config policy apig-instances-authorization-type-configured
package rules.apig_api_no_auth

import data.gate.tf

deny contains tf.finding(api, "security_authentication", message) if {
	some api in input.resources.huaweicloud_apig_api
	api.values.security_authentication == "NONE"
	message := `security_authentication is "NONE", which is the default`
}

deny contains tf.finding(api, "auth_type", `auth_type is "NONE"`) if {
	some api in input.resources.huaweicloud_api_gateway_api
	api.values.auth_type == "NONE"
}
