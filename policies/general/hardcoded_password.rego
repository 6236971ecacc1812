# METADATA
# title: Passwords are not written in the template
# description: >-
#   A password or pre-shared key in a literal, a local or a variable's default is known to everyone who can read
#   the repository or its history. Marking the variable sensitive does not change that.
# custom:
#   id: hardcoded-password
#   severity: high
#   fix: >-
#     Pass it at deployment through a variable that has no default, or generate it with `random_password`. Then
#     change the password, since it is already exposed.
package rules.hardcoded_password

import data.huawei.provider_lists
import data.huawei.secrets

deny contains finding if some finding in secrets.hard_coded(provider_lists.passwords)

deny contains finding if some finding in secrets.hard_coded_in_lookups(provider_lists.lookup_passwords)
