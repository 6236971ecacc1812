# METADATA
# title: Secrets use a customer key
# description: Only a key of your own can be rotated, disabled and granted on your terms.
# custom:
#   id: csms-customer-key
#   severity: low
#   fix: Set `kms_key_id` to your own KMS key.
#   references:
#     - Huawei Config policy csms-secrets-using-cmk
package rules.csms_customer_key

import data.gate.tf

deny contains tf.finding(secret, "kms_key_id", "kms_key_id is not set, so the default key is used") if {
	some secret in input.resources.huaweicloud_csms_secret
	not tf.is_set(secret, "kms_key_id")
}
