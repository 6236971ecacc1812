variable "enabled" {}

# expect: fail
resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_css_cluster" "off" {
  security_mode = false
}

resource "huaweicloud_css_cluster" "on" {
  security_mode = true
}

# expect: unknown
resource "huaweicloud_css_cluster" "undecided" {
  security_mode = var.enabled
}

# expect: fail
resource "huaweicloud_css_cluster_v1" "old_name" {
  name = "old-name"
}
