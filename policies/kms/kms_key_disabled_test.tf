variable "enabled" {}

resource "huaweicloud_kms_key" "omitted" {
  key_alias = "omitted"
}

# expect: fail
resource "huaweicloud_kms_key" "off" {
  key_alias  = "off"
  is_enabled = false
}

resource "huaweicloud_kms_key" "on" {
  key_alias  = "on"
  is_enabled = true
}

# expect: unknown
resource "huaweicloud_kms_key" "undecided" {
  key_alias  = "undecided"
  is_enabled = var.enabled
}
