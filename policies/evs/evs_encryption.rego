# METADATA
# title: Volumes are encrypted
# description: An unencrypted volume can be read from any snapshot or backup of it, without access to a key.
# custom:
#   id: evs-encryption
#   severity: high
#   fix: >-
#     Set `kms_id`. That replaces an existing volume, so copy its data first. For a volume made from a snapshot or
#     an image, encrypt the source. On the other volume types, set `__system__encrypted = "1"` and `__system__cmkid`
#     in `metadata`.
#   references:
#     - Huawei Config policy volumes-encrypted-check-by-default
#     - Baseline item C.CS.FOUNDATION.G_5_2.R_1
package rules.evs_encryption

import data.gate.tf

deny contains tf.finding(volume, "kms_id", "kms_id is not set") if {
	some volume in input.resources.huaweicloud_evs_volume
	not tf.is_set(volume, "kms_id")
}

deny contains tf.finding(volume, ["metadata", "__system__cmkid"], "metadata has no __system__cmkid") if {
	some volume in tf.resources({"huaweicloud_blockstorage_volume_v2", "huaweicloud_evsv3_volume"})
	not tf.is_set(volume, ["metadata", "__system__cmkid"])
}

deny contains tf.finding(volume, ["metadata", "__system__encrypted"], `__system__encrypted is not "1"`) if {
	some volume in tf.resources({"huaweicloud_blockstorage_volume_v2", "huaweicloud_evsv3_volume"})
	tf.is_set(volume, ["metadata", "__system__cmkid"])
	tf.value(volume, ["metadata", "__system__encrypted"], "0") != "1"
}
