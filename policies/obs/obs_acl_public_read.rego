# METADATA
# title: Bucket ACLs do not let everyone read
# description: Anyone on the internet can list a bucket with a public ACL, and download what is in it.
# custom:
#   id: obs-acl-public-read
#   severity: high
#   fix: >-
#     Set `acl = "private"`, or take READ out of `public_permission`. Serve public content through CDN or
#     pre-signed URLs.
#   remedy:
#     - at: [acl]
#       set: {acl: private}
#       risk: Anonymous users lose the access that the ACL gave them.
#     - types: [huaweicloud_obs_bucket_acl]
#       remove: [public_permission]
#       risk: Anonymous users lose the access that the ACL gave them.
package rules.obs_acl_public_read

import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(bucket, "acl", sprintf("The ACL %q lets anyone read the bucket", [acl]), extent) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	acl := bucket.values.acl
	acl in object.keys(buckets.public_acls)
	extent := buckets.public_acls[acl]
}

deny contains tf.graded(acl, ["public_permission", i, "access_to_bucket"], "The public is granted READ", extent) if {
	some acl in input.resources.huaweicloud_obs_bucket_acl
	some i, grant in acl.values.public_permission
	"READ" in grant.access_to_bucket
	extent := [right | some right in grant.access_to_bucket]
}
