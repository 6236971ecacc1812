# METADATA
# title: SFS Turbo file systems are encrypted
# description: Without a key, the shared files are stored in clear.
# custom:
#   id: sfs-turbo-encryption
#   severity: high
#   fix: Set `crypt_key_id` to a KMS key. Changing it replaces an existing file system, so copy the data first.
#   references:
#     - Huawei Config policy sfsturbo-encrypted-check
#     - Baseline item C.CS.FOUNDATION.G_5_3.R_1
package rules.sfs_turbo_encryption

import data.gate.tf

deny contains tf.finding(share, "crypt_key_id", "crypt_key_id is not set") if {
	some share in input.resources.huaweicloud_sfs_turbo
	not tf.is_set(share, "crypt_key_id")
}
