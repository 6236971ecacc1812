variable "status" {}

# expect: fail
resource "huaweicloud_waf_domain" "omitted" {
  domain = "www.example.com"
}

# expect: fail
resource "huaweicloud_waf_domain" "suspended" {
  protect_status = 0
}

# expect: fail
resource "huaweicloud_waf_domain" "bypassed" {
  protect_status = -1
}

resource "huaweicloud_waf_domain" "protecting" {
  protect_status = 1
}

# expect: fail
resource "huaweicloud_waf_dedicated_domain" "omitted" {
  domain = "www.example.com"
}

resource "huaweicloud_waf_dedicated_domain" "text" {
  protect_status = "1"
}

# expect: unknown
resource "huaweicloud_waf_domain" "undecided" {
  protect_status = var.status
}
