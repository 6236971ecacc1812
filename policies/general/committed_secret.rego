# METADATA
# title: Variable files that git tracks hold no secrets
# description: >-
#   A secret in such a file is known to everyone who can read the repository or its history. It is recognised by its
#   variable's name, or by the argument that it is used for. A value such as `your-password` gets a finding of low
#   severity.
# custom:
#   id: committed-secret
#   severity: high
#   fix: >-
#     Move it to a variable file that git ignores, or give it with `TF_VAR_NAME`. Then change it, since it is
#     already exposed.
package rules.committed_secret

import data.gate.tf

deny contains tf.ungraded(variable, "committed_secret", "A variable file that git tracks gives this secret") if {
	some variable in input.variables
	variable.committed_secret
	not _is_placeholder(variable.value)
}

deny contains object.union(finding, {"severity": "low"}) if {
	some variable in input.variables
	variable.committed_secret
	_is_placeholder(variable.value)
	finding := tf.ungraded(variable, "committed_secret", "A variable file that git tracks has a place for this secret")
}

deny contains tf.ungraded({"address": address}, ["overridden", file], message) if {
	some [address, file] in input.context.overridden_secrets
	message := "A variable file that git tracks holds this secret, although the variable may get another value"
}

_is_placeholder(value) if {
	is_string(value)
	regex.match(`(?i)^(your.*|<.*>|\$\{.*\}|[x*]+|(change|replace)[ _-]?me|todo)$`, value)
}
