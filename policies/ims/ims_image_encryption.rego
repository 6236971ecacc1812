# METADATA
# title: Imported images are encrypted
# description: An image holds a whole disk, and the disks made from an unencrypted one start out unencrypted too.
# custom:
#   id: ims-image-encryption
#   severity: medium
#   fix: Set `cmk_id` to a KMS key. Changing it imports the image again.
package rules.ims_image_encryption

import data.gate.tf

deny contains tf.finding(image, "cmk_id", "cmk_id is not set") if {
	some image in tf.resources({
		"huaweicloud_ims_obs_data_image",
		"huaweicloud_ims_obs_iso_image",
		"huaweicloud_ims_obs_system_image",
	})
	not tf.is_set(image, "cmk_id")
}

deny contains tf.finding(image, "cmk_id", "cmk_id is not set") if {
	some image in input.resources.huaweicloud_images_image
	tf.is_set(image, "image_url")
	not tf.is_set(image, "cmk_id")
}
