# METADATA
# title: Buckets log access
# description: >-
#   Without access logs, nobody can tell afterwards who read or changed an object. Buckets that receive logs are
#   exempt.
# custom:
#   id: obs-logging
#   severity: medium
#   fix: Add a `logging` block whose `target_bucket` is a bucket kept for logs.
#   references:
#     - Huawei Config policy obs-bucket-logging-enabled
package rules.obs_logging

import data.gate.tf

deny contains tf.ungraded(bucket, "logging", "The bucket has no logging block") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	not tf.is_set(bucket, "logging")
	bucket.values.acl != "log-delivery-write"
	tf.referrers(bucket, "huaweicloud_obs_bucket", "logging.target_bucket") == []
}
