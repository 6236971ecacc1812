variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_ims_obs_system_image" "omitted" {
  name      = "imported"
  image_url = "images:disk.qcow2"
  min_disk  = 40
}

# expect: fail
resource "huaweicloud_ims_obs_system_image" "empty" {
  name      = "imported"
  image_url = "images:disk.qcow2"
  min_disk  = 40
  cmk_id    = ""
}

resource "huaweicloud_ims_obs_system_image" "own_key" {
  name      = "imported"
  image_url = "images:disk.qcow2"
  min_disk  = 40
  cmk_id    = huaweicloud_kms_key.main.id
}

resource "huaweicloud_ims_obs_system_image" "given_key" {
  name      = "imported"
  image_url = "images:disk.qcow2"
  min_disk  = 40
  cmk_id    = var.key_id
}

# expect: fail
resource "huaweicloud_ims_obs_data_image" "omitted" {
  name      = "imported"
  image_url = "images:disk.qcow2"
  min_disk  = 40
}

# expect: fail
resource "huaweicloud_ims_obs_iso_image" "plain" {}

# expect: fail
resource "huaweicloud_images_image" "imported" {
  image_url = "images:disk.qcow2"
}

resource "huaweicloud_images_image" "of_server" {
  instance_id = "i1"
}
