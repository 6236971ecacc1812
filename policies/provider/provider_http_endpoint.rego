# METADATA
# title: The provider reaches its endpoints over HTTPS
# description: Requests to a plain HTTP endpoint carry tokens, passwords and keys in clear.
# custom:
#   id: provider-http-endpoint
#   severity: high
#   fix: Use an `https://` address, or remove the override.
package rules.provider_http_endpoint

import data.gate.tf

deny contains tf.finding(provider, ["endpoints", service], sprintf("The %s endpoint uses http://", [service])) if {
	some provider in input.providers.huaweicloud
	some service, address in provider.values.endpoints
	_is_plain(address)
}

deny contains tf.finding(provider, "auth_url", "auth_url uses http://") if {
	some provider in input.providers.huaweicloud
	_is_plain(provider.values.auth_url)
}

_is_plain(address) if {
	is_string(address)
	startswith(lower(trim_space(address)), "http://")
}
