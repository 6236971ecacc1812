variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_sfs_turbo" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_sfs_turbo" "empty" {
  crypt_key_id = ""
}

resource "huaweicloud_sfs_turbo" "own_key" {
  crypt_key_id = huaweicloud_kms_key.main.id
}

resource "huaweicloud_sfs_turbo" "given_key" {
  crypt_key_id = var.key_id
}
