# METADATA
# title: Secrets' values are not written in the template
# description: Keeping a secret in CSMS protects nothing while its value is also in the repository and its history.
# custom:
#   id: csms-literal-secret
#   severity: high
#   fix: >-
#     Pass the value at deployment through a variable that has no default, or generate it with `random_password`.
#     Then replace it, since it is already exposed.
package rules.csms_literal_secret

import data.gate.tf

deny contains tf.finding(secret, argument, sprintf("%s is written in the template", [argument])) if {
	some secret in input.resources.huaweicloud_csms_secret
	some argument in ["secret_text", "secret_binary"]
	tf.is_hard_coded(secret, argument)
}
