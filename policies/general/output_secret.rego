# METADATA
# title: Outputs that hold a secret are marked sensitive
# description: >-
#   Terraform prints other outputs after each apply, so the secret ends up in the pipeline's log. It is recognised
#   by the output's name, or by a sensitive password, key or token that `nonsensitive` lets into its value.
# custom:
#   id: output-secret
#   severity: high
#   fix: Set `sensitive = true` on the output, or remove it.
#   remedy:
#     set: {sensitive: true}
#     risk: Whatever reads the output from the text that Terraform prints gets a placeholder.
package rules.output_secret

import data.gate.tf
import data.huawei.secrets

deny contains _finding(output, "The output is named like a secret, and sensitive is not true") if {
	some name, output in input.outputs
	_is_named(name)
	not output.sensitive
}

deny contains _finding(output, "The output is named like a secret and holds a text, and sensitive is not true") if {
	some name, output in input.outputs
	_names_secret(name)
	_names_switch(name)
	not output.sensitive
	not output.holds_secret
	not name in object.get(input.context, "textless_outputs", [])
	walk(output.value, [_, text])
	is_string(text)
	not regex.match(`(?i)^(true|false|yes|no|on|off|(en|dis)abled?|required|optional|\d{0,3})$`, text)
}

deny contains _finding(output, "The output holds a secret, and sensitive is not true") if {
	some name, output in input.outputs
	output.holds_secret
	not _is_named(name)
	not output.sensitive
}

_finding(output, message) := tf.graded(output, [], message, {"secret": _sources(output)})

_sources(output) := output.secret_sources

_sources(output) := [] if not output.secret_sources

_is_named(name) if {
	_names_secret(name)
	not _names_switch(name)
}

_is_named(name) if regex.match(`(?i)secret_?access_?key$`, name)

_names_secret(name) if {
	secrets.is_secret_name(name)

	# These are as often the ID of a key, or of a secret in CSMS.
	not regex.match(`(?i)((access|encryption|master|signing)_?key|(^|csms_)secret)$`, name)
}

# The value has to tell: a router's `enable_password` is no switch.
_names_switch(name) if regex.match(`(?i)^(has|is|use|requires?|enable)_`, name)
