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

# expect: fail
resource "huaweicloud_waf_policy_v2" "logs" {
  action {
    category = "log"
  }
}

resource "huaweicloud_waf_policy_v2" "blocks" {
  action {
    category = "block"
  }
}
