variable "enabled" {}

variable "algorithm" {}

# expect: fail
resource "huaweicloud_kms_key" "omitted" {
  key_alias = "omitted"
}

# expect: fail
resource "huaweicloud_kms_key" "off" {
  key_alias        = "off"
  rotation_enabled = false
}

resource "huaweicloud_kms_key" "on" {
  key_alias        = "on"
  rotation_enabled = true
}

# expect: unknown
resource "huaweicloud_kms_key" "undecided" {
  key_alias        = "undecided"
  rotation_enabled = var.enabled
}

# expect: fail
resource "huaweicloud_kms_key" "sm4" {
  key_alias     = "sm4"
  key_algorithm = "SM4"
}

resource "huaweicloud_kms_key" "asymmetric" {
  key_alias     = "asymmetric"
  key_algorithm = "RSA_2048"
}

resource "huaweicloud_kms_key" "imported" {
  key_alias = "imported"
  origin    = "external"
}

# expect: unknown
resource "huaweicloud_kms_key" "undecided_kind" {
  key_alias     = "undecided-kind"
  key_algorithm = var.algorithm
}
