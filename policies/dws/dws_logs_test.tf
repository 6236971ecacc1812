variable "enabled" {}

# expect: fail
resource "huaweicloud_dws_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dws_cluster" "off" {
  lts_enable = false
}

resource "huaweicloud_dws_cluster" "on" {
  lts_enable = true
}

# expect: unknown
resource "huaweicloud_dws_cluster" "undecided" {
  lts_enable = var.enabled
}
