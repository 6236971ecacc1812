# METADATA
# title: Symmetric keys rotate
# description: >-
#   Rotation limits how much data one version of a key protects. Imported and asymmetric keys cannot rotate, and
#   are exempt.
# custom:
#   id: kms-rotation
#   severity: medium
#   fix: Set `rotation_enabled = true`.
#   remedy: {set: {rotation_enabled: true}}
#   references:
#     - Huawei Config policy kms-rotation-enabled
package rules.kms_rotation

import data.gate.tf

deny contains tf.ungraded(key, "rotation_enabled", "rotation_enabled is false or not set") if {
	some key in input.resources.huaweicloud_kms_key
	_is_omitted_or(key, "key_algorithm", {"AES_256", "SM4"})
	_is_omitted_or(key, "origin", {"kms"})
	not key.values.rotation_enabled
}

_is_omitted_or(key, argument, _) if not tf.is_set(key, argument)

_is_omitted_or(key, argument, choices) if key.values[argument] in choices
