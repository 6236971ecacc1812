variable "enabled" {}

# expect: fail
resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_css_cluster" "off" {
  security_mode = true
  https_enabled = false
}

# expect: fail
resource "huaweicloud_css_cluster" "no_security_mode" {
  https_enabled = true
}

resource "huaweicloud_css_cluster" "on" {
  security_mode = true
  https_enabled = true
}

# expect: unknown
resource "huaweicloud_css_cluster" "undecided" {
  security_mode = true
  https_enabled = var.enabled
}
