# METADATA
# title: What the OBS rules share
package huawei.buckets

import data.gate.statements
import data.gate.tf

policy_holders := {"huaweicloud_obs_bucket", "huaweicloud_obs_bucket_policy"}

read_actions := {"GetObject", "GetObjectVersion", "ListBucket", "ListBucketVersions"}

write_actions := {
	"DeleteBucket", "DeleteBucketPolicy", "DeleteObject", "DeleteObjectVersion",
	"PutBucketAcl", "PutBucketPolicy", "PutLifecycleConfiguration", "PutObject", "PutObjectAcl",
}

# Those of the actions that a bucket's or a bucket policy's document gives to everyone, sorted.
public_actions(holder, actions) := sort({action |
	some statement in statements.allowing(tf.value(holder, "policy", ""))
	statements.is_public(statement)
	some action in actions
	statements.covers(statement, action)
})
