# METADATA
# title: Provider credentials are not written in the template
# description: Everyone who can read the repository, its history or an uploaded archive can then act as the account.
# custom:
#   id: provider-hardcoded-credentials
#   severity: critical
#   fix: >-
#     Remove the argument and set `HW_ACCESS_KEY` and `HW_SECRET_KEY`, use a profile, or pass a variable that has
#     no default. Then replace the credential, since it is already exposed.
package rules.provider_hardcoded_credentials

import data.gate.tf

deny contains tf.finding(provider, name, sprintf("%s is written in the template", [name])) if {
	some provider in input.providers.huaweicloud
	some name in ["access_key", "secret_key", "security_token", "password", "token"]
	tf.is_hard_coded(provider, name)
}

deny contains tf.finding(provider, path, "id_token is written in the template") if {
	some provider in input.providers.huaweicloud
	some i, _ in provider.values.assume_role_with_oidc
	path := ["assume_role_with_oidc", i, "id_token"]
	tf.is_hard_coded(provider, path)
}

# The argument takes a file's name or the key itself.
deny contains tf.finding(provider, "key", "key is written in the template") if {
	some provider in input.providers.huaweicloud
	tf.is_hard_coded(provider, "key")
	contains(provider.values.key, "PRIVATE KEY-----")
}
