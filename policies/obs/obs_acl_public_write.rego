# METADATA
# title: Bucket ACLs do not let everyone write
# description: >-
#   Anyone on the internet can add, replace and delete objects at the owner's cost, or rewrite the ACL itself.
# custom:
#   id: obs-acl-public-write
#   severity: critical
#   fix: >-
#     Set `acl = "private"`, or take WRITE and WRITE_ACP out of `public_permission`. Accept uploads through
#     pre-signed URLs.
#   remedy:
#     - at: [acl]
#       set: {acl: private}
#       risk: Anonymous users lose the access that the ACL gave them.
#     - types: [huaweicloud_obs_bucket_acl]
#       remove: [public_permission]
#       risk: Anonymous users lose the access that the ACL gave them.
package rules.obs_acl_public_write

import data.gate.tf

deny contains tf.finding(bucket, "acl", sprintf("The ACL %q lets anyone write to the bucket", [acl])) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	acl := bucket.values.acl
	acl in {"public-read-write", "public-read-write-delivered"}
}

deny contains tf.graded(acl, ["public_permission", i, field], sprintf("The public is granted %s", [right]), extent) if {
	some acl in input.resources.huaweicloud_obs_bucket_acl
	some i, grant in acl.values.public_permission
	some field, right in {"access_to_bucket": "WRITE", "access_to_acl": "WRITE_ACP"}
	right in grant[field]
	extent := [given | some given in grant[field]]
}
