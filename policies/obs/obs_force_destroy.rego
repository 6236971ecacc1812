# METADATA
# title: Buckets are not emptied on destroy
# description: Removing the bucket from the template then deletes every object in it without a stop.
# custom:
#   id: obs-force-destroy
#   severity: low
#   fix: Remove `force_destroy`, or set it to false.
#   remedy: {set: {force_destroy: false}}
package rules.obs_force_destroy

import data.gate.tf

deny contains tf.finding(bucket, "force_destroy", "force_destroy is true") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	bucket.values.force_destroy
}
