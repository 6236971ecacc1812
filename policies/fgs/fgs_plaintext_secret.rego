# METADATA
# title: Functions keep secrets out of plain environment variables
# description: Whoever may view the function's configuration can read `user_data`, wherever its values came from.
# custom:
#   id: fgs-plaintext-secret
#   severity: high
#   fix: Move the variable to `encrypted_user_data`, or have the function fetch it from CSMS through its agency.
package rules.fgs_plaintext_secret

import data.gate.tf
import data.huawei.forms
import data.huawei.secrets

deny contains tf.graded(function, "user_data", message, name) if {
	some function in input.resources.huaweicloud_fgs_function
	json.is_valid(tf.any_id(function.values.user_data))
	some name, value in json.unmarshal(tf.any_id(function.values.user_data))
	is_string(name)
	secrets.is_secret(name, value)
	message := sprintf("The environment variable %q holds a secret in plain text", [name])
}

# Whatever the environment variable is called.
deny contains tf.graded(function, "user_data", message, name) if {
	some function in input.resources.huaweicloud_fgs_function
	some [_, _, secret] in secrets.variables
	json.is_valid(tf.any_id(function.values.user_data))
	some name, value in json.unmarshal(tf.any_id(function.values.user_data))
	is_string(name)
	is_string(value)
	some spelling in forms.spellings(secret)
	contains(value, spelling)
	message := sprintf("The environment variable %q holds a secret in plain text", [name])
}
