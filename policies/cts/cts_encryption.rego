# METADATA
# title: Trace files are encrypted
# description: Traces name users, addresses and resources, and anyone who may read the bucket can read them.
# custom:
#   id: cts-encryption
#   severity: medium
#   fix: Set `kms_id` to a KMS key.
#   references:
#     - Huawei Config policy cts-kms-encrypted-check
package rules.cts_encryption

import data.gate.tf

deny contains tf.finding(tracker, "kms_id", "kms_id is not set") if {
	some tracker in input.resources.huaweicloud_cts_tracker
	tf.is_set(tracker, "bucket_name")
	not tf.is_set(tracker, "kms_id")
}
