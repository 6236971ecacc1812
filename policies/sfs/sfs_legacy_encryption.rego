# METADATA
# title: SFS file systems are encrypted
# description: Without a key, the shared files are stored in clear.
# custom:
#   id: sfs-legacy-encryption
#   severity: medium
#   fix: >-
#     Give `metadata` the keys `#sfs_crypt_key_id`, `#sfs_crypt_domain_id` and `#sfs_crypt_alias`. Changing it
#     replaces an existing file system.
package rules.sfs_legacy_encryption

import data.gate.tf

deny contains tf.finding(share, ["metadata", "#sfs_crypt_key_id"], "metadata has no #sfs_crypt_key_id") if {
	some share in input.resources.huaweicloud_sfs_file_system
	not tf.is_set(share, ["metadata", "#sfs_crypt_key_id"])
}
