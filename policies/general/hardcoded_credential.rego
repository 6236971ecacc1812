# METADATA
# title: Secret keys and tokens are not written in the template
# description: >-
#   A secret key, token or signing key in a literal, a local or a variable's default is known to everyone who can
#   read the repository or its history.
# custom:
#   id: hardcoded-credential
#   severity: critical
#   fix: Pass it at deployment through a variable that has no default. Then replace it, since it is already exposed.
package rules.hardcoded_credential

import data.gate.tf
import data.huawei.provider_lists
import data.huawei.secrets

deny contains finding if some finding in secrets.hard_coded(provider_lists.credentials)

deny contains finding if some finding in secrets.hard_coded_in_lookups(provider_lists.lookup_credentials)

# A code alone authenticates a caller. The provider does not mark the list sensitive.
deny contains tf.ungraded(application, "app_codes", "app_codes is written in the template") if {
	some application in input.resources.huaweicloud_apig_application
	some i, _ in application.values.app_codes
	tf.is_hard_coded(application, ["app_codes", i])
}
