# METADATA
# title: SFS Turbo does not trust the clients' root
# description: Root on any one client can read and change every user's files on the share.
# custom:
#   id: sfs-turbo-no-root-squash
#   severity: medium
#   fix: Set `user_type` to `"root_squash"` or `"all_squash"`, once nothing on the clients needs to write as root.
#   remedy:
#     set: {user_type: root_squash}
#     risk: Programs that write to the file system as root may be refused.
package rules.sfs_turbo_no_root_squash

import data.gate.tf

deny contains tf.finding(permission, "user_type", `user_type is "no_root_squash"`) if {
	some permission in input.resources.huaweicloud_sfs_turbo_perm_rule
	permission.values.user_type == "no_root_squash"
}
