# METADATA
# title: Buckets keep object versions
# description: An object that is overwritten or deleted, by mistake or by ransomware, cannot be brought back.
# custom:
#   id: obs-versioning
#   severity: medium
#   fix: Set `versioning = true`.
#   remedy: {set: {versioning: true}}
package rules.obs_versioning

import data.gate.tf

deny contains tf.finding(bucket, "versioning", "versioning is false or not set") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	not bucket.values.versioning
}
