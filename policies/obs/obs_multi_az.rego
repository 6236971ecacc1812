# METADATA
# title: Buckets span availability zones
# description: A single-zone bucket is out of reach while its zone is down.
# custom:
#   id: obs-multi-az
#   severity: low
#   fix: Set `multi_az = true` on new buckets. Changing it replaces an existing bucket.
#   remedy: {set: {multi_az: true}}
package rules.obs_multi_az

import data.gate.tf

deny contains tf.finding(bucket, "multi_az", "multi_az is false or not set") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	not bucket.values.multi_az
}
