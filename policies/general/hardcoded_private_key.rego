# METADATA
# title: Private keys are not written in the template
# description: >-
#   Everyone who can read the repository or its history can pose as the site or log in to the servers that trust
#   the key.
# custom:
#   id: hardcoded-private-key
#   severity: critical
#   fix: >-
#     Pass the key at deployment through a variable that has no default, or refer to a certificate kept in Cloud
#     Certificate Manager. Then replace the key, since it is already exposed.
package rules.hardcoded_private_key

import data.huawei.provider_lists
import data.huawei.secrets

deny contains finding if some finding in secrets.hard_coded(provider_lists.private_keys)
