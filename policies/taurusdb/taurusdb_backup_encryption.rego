# METADATA
# title: TaurusDB backups are encrypted
# description: A backup holds all of the data, outside the reach of the database's own access control.
# custom:
#   id: taurusdb-backup-encryption
#   severity: low
#   fix: >-
#     Set `encryption_status = "ON"`, with `encryption_type` and `kms_key_id`. It cannot be combined with
#     cross-region backup: waive this rule where that matters more.
package rules.taurusdb_backup_encryption

import data.gate.tf

deny contains tf.finding(instance, "encryption_status", `encryption_status is "OFF" or not set`) if {
	some instance in input.resources.huaweicloud_taurusdb_instance
	upper(tf.value(instance, "encryption_status", "OFF")) != "ON"
}
