# METADATA
# title: Keys are enabled
# description: Disks, buckets and secrets that use a disabled key cannot be read.
# custom:
#   id: kms-key-disabled
#   severity: low
#   fix: Remove `is_enabled`, or remove the key once nothing uses it.
package rules.kms_key_disabled

import data.gate.tf

deny contains tf.finding(key, "is_enabled", "is_enabled is false") if {
	some key in input.resources.huaweicloud_kms_key
	key.values.is_enabled == false
}
