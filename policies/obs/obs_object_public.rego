# METADATA
# title: Objects are not public
# description: An object's own ACL lets anyone download it, even from a private bucket.
# custom:
#   id: obs-object-public
#   severity: high
#   fix: Set `acl = "private"`, or take READ and WRITE_ACP out of `public_permission`.
#   remedy:
#     - at: [acl]
#       set: {acl: private}
#       risk: Anonymous users lose the access that the ACL gave them.
#     - types: [huaweicloud_obs_bucket_object_acl]
#       remove: [public_permission]
#       risk: Anonymous users lose the access that the ACL gave them.
package rules.obs_object_public

import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(item, "acl", sprintf("The ACL %q lets anyone read the object", [item.values.acl]), extent) if {
	some item in input.resources.huaweicloud_obs_bucket_object
	item.values.acl in object.keys(buckets.public_acls)
	extent := buckets.public_acls[item.values.acl]
}

deny contains tf.graded(acl, ["public_permission", i, "access_to_object"], "The public is granted READ", extent) if {
	some acl in input.resources.huaweicloud_obs_bucket_object_acl
	some i, grant in acl.values.public_permission
	"READ" in grant.access_to_object
	extent := [right | some right in grant.access_to_object]
}

deny contains tf.finding(acl, ["public_permission", i, "access_to_acl"], "The public is granted WRITE_ACP") if {
	some acl in input.resources.huaweicloud_obs_bucket_object_acl
	some i, grant in acl.values.public_permission
	"WRITE_ACP" in grant.access_to_acl
}
