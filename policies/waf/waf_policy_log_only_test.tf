variable "mode" {}

# expect: fail
resource "huaweicloud_waf_policy" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_waf_policy" "log" {
  protection_mode = "log"
}

resource "huaweicloud_waf_policy" "block" {
  protection_mode = "block"
}

# expect: unknown
resource "huaweicloud_waf_policy" "undecided" {
  protection_mode = var.mode
}
