variable "enabled" {}

# expect: fail
resource "huaweicloud_cbr_vault" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cbr_vault" "off" {
  is_multi_az = false
}

resource "huaweicloud_cbr_vault" "on" {
  is_multi_az = true
}

# expect: unknown
resource "huaweicloud_cbr_vault" "undecided" {
  is_multi_az = var.enabled
}
