variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_instance" "empty" {
  name                   = "empty"
  system_disk_kms_key_id = ""
}

resource "huaweicloud_compute_instance" "own_key" {
  name                   = "own-key"
  system_disk_kms_key_id = huaweicloud_kms_key.main.id
}

resource "huaweicloud_compute_instance" "given_key" {
  name                   = "given-key"
  system_disk_kms_key_id = var.key_id
}
