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

deny contains {"path": path, "message": message} if {
	some path in input.context.backend_secrets
	message := sprintf("The backend's %v holds a secret that is written in the template", [path[count(path) - 1]])
}
