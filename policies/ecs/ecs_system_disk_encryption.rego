# METADATA
# title: System disks are encrypted
# description: >-
#   The system disk holds logs, swap and configuration secrets, and so does every snapshot and backup of it.
# custom:
#   id: ecs-system-disk-encryption
#   severity: medium
#   fix: >-
#     On a new server, set `system_disk_kms_key_id`. Only some regions accept it; elsewhere, start from an
#     encrypted image and waive this rule.
#   references:
#     - Huawei Config policy volumes-encrypted-check
package rules.ecs_system_disk_encryption

import data.gate.tf

deny contains tf.finding(server, "system_disk_kms_key_id", "system_disk_kms_key_id is not set") if {
	some server in input.resources.huaweicloud_compute_instance
	not tf.is_set(server, "system_disk_kms_key_id")
}
