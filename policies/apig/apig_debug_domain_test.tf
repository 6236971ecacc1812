variable "enabled" {}

resource "huaweicloud_apig_group" "omitted" {
  name = "omitted"
}

resource "huaweicloud_apig_group" "off" {
  domain_access_enabled = false
}

# expect: fail
resource "huaweicloud_apig_group" "on" {
  domain_access_enabled = true
}

# expect: unknown
resource "huaweicloud_apig_group" "undecided" {
  domain_access_enabled = var.enabled
}
