# METADATA
# title: Encrypted buckets use a customer key
# description: Only a key of your own can be rotated, disabled and granted on your terms.
# custom:
#   id: obs-customer-key
#   severity: low
#   fix: Set `kms_key_id` to your own KMS key, and leave `sse_algorithm` out or at `"kms"`.
package rules.obs_customer_key

import data.gate.tf

deny contains tf.ungraded(bucket, "sse_algorithm", `sse_algorithm is "AES256", so OBS holds the key`) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	bucket.values.encryption == true
	bucket.values.sse_algorithm == "AES256"
}

deny contains tf.ungraded(bucket, "kms_key_id", "kms_key_id is not set, so the default key is used") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	bucket.values.encryption == true
	tf.value(bucket, "sse_algorithm", "kms") != "AES256"
	not tf.is_set(bucket, "kms_key_id")
}
