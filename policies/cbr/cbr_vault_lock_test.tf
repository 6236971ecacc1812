variable "enabled" {}

# expect: fail
resource "huaweicloud_cbr_vault" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cbr_vault" "off" {
  locked = false
}

resource "huaweicloud_cbr_vault" "on" {
  locked = true
}

# expect: unknown
resource "huaweicloud_cbr_vault" "undecided" {
  locked = var.enabled
}
