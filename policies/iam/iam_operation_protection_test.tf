variable "enabled" {}

# expect: fail
resource "huaweicloud_identity_protection_policy" "off" {
  protection_enabled = false
}

resource "huaweicloud_identity_protection_policy" "on" {
  protection_enabled = true
}

# expect: unknown
resource "huaweicloud_identity_protection_policy" "undecided" {
  protection_enabled = var.enabled
}
