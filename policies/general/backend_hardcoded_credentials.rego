# METADATA
# title: The backend's credentials are not written in the template
# description: Everyone who can read the repository or its history can then read the state, with every secret in it.
# custom:
#   id: backend-hardcoded-credentials
#   severity: critical
#   fix: >-
#     Remove the argument, and give it in the environment or with `init -backend-config`. Then replace the
#     credential, since it is already exposed.
package rules.backend_hardcoded_credentials

import data.gate.tf
import data.huawei.secrets

deny contains {"path": path, "message": message} if {
	some path in input.context.backend_secrets
	message := sprintf("The backend's %v holds a secret that is written in the template", [path[count(path) - 1]])
}

deny contains _finding(state, path) if {
	some state in input.data_sources.terraform_remote_state
	some name in _credentials
	path := array.concat(["config"], split(name, "."))
	tf.is_hard_coded(state, path)
}

deny contains _finding(state, ["config", name]) if {
	some state in input.data_sources.terraform_remote_state
	some name in _may_hold_credentials
	tf.is_hard_coded(state, ["config", name])
	secrets.is_secret("", tf.any_id(state.values.config[name]))
}

_finding(state, path) := tf.ungraded(state, path, sprintf(
	"The remote state's %v holds a secret that is written in the template",
	[path[count(path) - 1]],
))

# Of every backend. They are listed, so that an unknown bucket or key leaves the rule decided.
_credentials := [
	"access_key", "access_token", "assume_role_with_web_identity.web_identity_token", "client_certificate_password",
	"client_key", "client_private_key_pem", "client_secret", "encryption_key", "http_auth", "oidc_request_token",
	"oidc_token", "password", "private_key", "private_key_password", "sas_token", "secret_key",
	"security_token", "sse_customer_key", "token",
]

# Each is an address, or may name a file.
_may_hold_credentials := [
	"address", "conn_str", "credentials", "endpoint",
	"http_proxy", "https_proxy", "lock_address", "unlock_address",
]
