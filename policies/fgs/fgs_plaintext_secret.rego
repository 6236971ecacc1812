# METADATA
# title: Functions keep secrets out of plain environment variables
# description: Whoever may view the function's configuration can read `user_data`, wherever its values came from.
# custom:
#   id: fgs-plaintext-secret
#   severity: high
#   fix: Move the variable to `encrypted_user_data`, or have the function fetch it from CSMS through its agency.
package rules.fgs_plaintext_secret

import data.gate.tf

deny contains tf.graded(function, "user_data", message, name) if {
	some function in input.resources.huaweicloud_fgs_function
	json.is_valid(function.values.user_data)
	some name, value in json.unmarshal(function.values.user_data)
	is_string(name)
	_is_secret_name(_snake_case(name))
	_may_be_secret(value)
	message := sprintf("The environment variable %q holds a secret in plain text", [name])
}

_snake_case(name) := lower(regex.replace(regex.replace(name, `([a-z0-9])([A-Z])`, "${1}_${2}"), `[.-]`, "_"))

# Only the last words count: PASSWORD_LENGTH and SECRET_NAME are about a secret, and hold none.
_is_secret_name(name) if regex.match(`(passw(or)?d|passphrase|secret|token|credentials?)_?\d*$`, name)

_is_secret_name(name) if regex.match(`(access|api|app|auth|encryption|master|private|secret|signing)_?key$`, name)

_is_secret_name(name) if regex.match(`(^|_)(sk|aksk)$|_(pass|pwd)$`, name)

_may_be_secret(value) if {
	is_string(value)
	not lower(value) in {"", "true", "false"}
}

_may_be_secret(value) if {
	is_number(value)
	value > 1
}
