variable "metadata" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_sfs_file_system" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_sfs_file_system" "other_keys" {
  metadata = { team = "media" }
}

resource "huaweicloud_sfs_file_system" "encrypted" {
  metadata = { "#sfs_crypt_key_id" = huaweicloud_kms_key.main.id }
}

# expect: unknown
resource "huaweicloud_sfs_file_system" "undecided" {
  metadata = var.metadata
}
