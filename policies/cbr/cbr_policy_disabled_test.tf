variable "enabled" {}

resource "huaweicloud_cbr_policy" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cbr_policy" "off" {
  enabled = false
}

resource "huaweicloud_cbr_policy" "on" {
  enabled = true
}

# expect: unknown
resource "huaweicloud_cbr_policy" "undecided" {
  enabled = var.enabled
}
