variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "empty" {
  disk_encryption_id = ""
}

resource "huaweicloud_gaussdb_instance" "own_key" {
  disk_encryption_id = huaweicloud_kms_key.main.id
}

resource "huaweicloud_gaussdb_instance" "given_key" {
  disk_encryption_id = var.key_id
}

# expect: fail
resource "huaweicloud_gaussdb_opengauss_instance" "old_name" {
  name = "old-name"
}
