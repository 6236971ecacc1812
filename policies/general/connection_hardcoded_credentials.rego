# METADATA
# title: Provisioners' credentials are not written in the template
# description: Everyone who can read the repository or its history can then log in to the server.
# custom:
#   id: connection-hardcoded-credentials
#   severity: high
#   fix: >-
#     Pass the password or key at deployment, through a variable that has no default. Then replace it, since it is
#     already exposed.
package rules.connection_hardcoded_credentials

import data.gate.tf

deny contains tf.ungraded({"address": address}, ["connection", name], message) if {
	some [address, name] in input.context.connection_secrets
	message := sprintf("The connection's %s is written in the template", [name])
}
