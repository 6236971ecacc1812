variable "enabled" {}

# expect: fail
resource "huaweicloud_waf_policy" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_waf_policy" "no_general_check" {
  options {
    basic_web_protection = true
  }
}

# expect: fail
resource "huaweicloud_waf_policy" "only_general_check" {
  options {
    general_check = true
  }
}

resource "huaweicloud_waf_policy" "on" {
  options {
    basic_web_protection = true
    general_check        = true
  }
}

# expect: unknown
resource "huaweicloud_waf_policy" "undecided" {
  options {
    basic_web_protection = var.enabled
    general_check        = true
  }
}

# expect: fail
resource "huaweicloud_waf_policy_v2" "off" {
  options {
    webattack = "false"
  }
}

resource "huaweicloud_waf_policy_v2" "on" {
  options {
    webattack = "true"
  }
}

# expect: fail
resource "huaweicloud_waf_policy_v2" "zero" {
  options {
    webattack = 0
  }
}

# expect: fail
resource "huaweicloud_waf_policy_v2" "capital" {
  options {
    common = "False"
  }
}
