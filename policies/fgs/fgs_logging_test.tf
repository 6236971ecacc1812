variable "enabled" {}

resource "huaweicloud_fgs_function" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_fgs_function" "off" {
  enable_lts_log = false
}

resource "huaweicloud_fgs_function" "on" {
  enable_lts_log = true
}

# expect: unknown
resource "huaweicloud_fgs_function" "undecided" {
  enable_lts_log = var.enabled
}
