variable "enabled" {}

resource "huaweicloud_cts_tracker" "omitted" {}

# expect: fail
resource "huaweicloud_cts_tracker" "off" {
  enabled = false
}

resource "huaweicloud_cts_tracker" "on" {
  enabled = true
}

# expect: unknown
resource "huaweicloud_cts_tracker" "undecided" {
  enabled = var.enabled
}

# expect: fail
resource "huaweicloud_cts_data_tracker" "off" {
  enabled = false
}
