# METADATA
# title: Outputs that hold a secret are marked sensitive
# description: >-
#   Terraform prints other outputs after each apply, so the secret ends up in the pipeline's log. It is recognised
#   by the output's name.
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

deny contains tf.ungraded(output, [], "The output is named like a secret, and sensitive is not true") if {
	some name, output in input.outputs
	secrets.is_secret_name(name)
	not output.sensitive

	# These are as often the ID of a key, or of a secret in CSMS.
	not regex.match(`(?i)((access|encryption|master|signing)_?key|(^|csms_)secret)$`, name)
}
