# METADATA
# title: Trace buckets are private
# description: >-
#   Traces map out the account's users, addresses and resources for an attacker, and a writable bucket lets one
#   erase them.
# custom:
#   id: cts-bucket-public
#   severity: critical
#   fix: Take the public grant out of the bucket's ACL or policy, or send the traces to a private bucket.
package rules.cts_bucket_public

import data.gate.statements
import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(bucket, "acl", message, extent) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	_holds_traces(bucket)
	bucket.values.acl in object.keys(buckets.public_acls)
	message := sprintf("The bucket holds CTS traces, and its ACL is %q", [bucket.values.acl])
	extent := buckets.public_acls[bucket.values.acl]
}

deny contains tf.graded(bucket, "policy", "The bucket holds CTS traces, and its policy admits everyone", extent) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	_holds_traces(bucket)
	_admits_everyone(bucket)
	extent := statements.public_extent(bucket.values.policy)
}

deny contains tf.graded(bucket, [], message, extent) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	_holds_traces(bucket)
	some policy in tf.referrers(bucket, "huaweicloud_obs_bucket_policy", "bucket")
	_admits_everyone(policy)
	message := sprintf("The bucket holds CTS traces, and %s admits everyone", [policy.address])
	extent := statements.public_extent(policy.values.policy)
}

deny contains tf.graded(bucket, [], message, extent) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	_holds_traces(bucket)
	some acl in tf.referrers(bucket, "huaweicloud_obs_bucket_acl", "bucket")
	some grant in acl.values.public_permission
	count(grant.access_to_bucket) > 0
	message := sprintf("The bucket holds CTS traces, and %s admits the public", [acl.address])
	extent := [right | some right in grant.access_to_bucket]
}

# Whoever may rewrite the ACL can grant themselves the rest.
deny contains tf.graded(bucket, [], message, ["WRITE_ACP"]) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	_holds_traces(bucket)
	some acl in tf.referrers(bucket, "huaweicloud_obs_bucket_acl", "bucket")
	some i, grant in acl.values.public_permission
	"WRITE_ACP" in grant.access_to_acl
	not tf.is_set(acl, ["public_permission", i, "access_to_bucket"])
	message := sprintf("The bucket holds CTS traces, and %s admits the public", [acl.address])
}

_holds_traces(bucket) if {
	some type in ["huaweicloud_cts_data_tracker", "huaweicloud_cts_tracker"]
	some link in bucket.referrers[type]
	link.attribute == "bucket_name"
}

_admits_everyone(holder) if {
	some statement in statements.allowing(tf.any_id(holder.values.policy))
	statements.is_public(statement)
}
