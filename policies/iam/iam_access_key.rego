# METADATA
# title: Templates create no long-lived access keys
# description: >-
#   The key never expires, and its secret is left where the deployment ran: in the state, or in a CSV file even
#   with `pgp_key`.
# custom:
#   id: iam-access-key
#   severity: medium
#   fix: Give the workload an agency, so that it gets temporary credentials.
package rules.iam_access_key

import data.gate.tf

deny contains tf.finding(key, [], "A permanent access key is created") if {
	some key in tf.resources({"huaweicloud_identity_access_key", "huaweicloud_identityv5_access_key"})
}
