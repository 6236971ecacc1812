# METADATA
# title: Logs are transferred to OBS encrypted
# description: Archived logs often hold personal data and tokens, and stay in the bucket for years.
# custom:
#   id: lts-transfer-encryption
#   severity: low
#   fix: Encrypt the bucket, and set `obs_encrypted_enable = true` and `obs_encrypted_id` in `log_transfer_detail`.
package rules.lts_transfer_encryption

import data.gate.tf

deny contains tf.finding(transfer, path, "obs_encrypted_enable is false or not set") if {
	some transfer in input.resources.huaweicloud_lts_transfer
	some i, info in transfer.values.log_transfer_info
	info.log_transfer_type == "OBS"
	not info.log_transfer_detail[0].obs_encrypted_enable
	path := ["log_transfer_info", i, "log_transfer_detail", 0, "obs_encrypted_enable"]
}
