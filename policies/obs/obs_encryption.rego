# METADATA
# title: Buckets encrypt their objects
# description: >-
#   Without default encryption, an object is stored in clear unless each upload asks otherwise. A key ID alone
#   does not switch it on.
# custom:
#   id: obs-encryption
#   severity: high
#   fix: Set `encryption = true`.
#   remedy:
#     set: {encryption: true}
#     risk: Anonymous users, and users without KMS permissions, cannot read the objects that it encrypts.
package rules.obs_encryption

import data.gate.tf

deny contains tf.finding(bucket, "encryption", "encryption is false or not set") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	not bucket.values.encryption
}
