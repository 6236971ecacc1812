variable "enabled" {}

# expect: fail
resource "huaweicloud_networking_secgroup" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_networking_secgroup" "off" {
  name                 = "off"
  delete_default_rules = false
}

resource "huaweicloud_networking_secgroup" "on" {
  name                 = "on"
  delete_default_rules = true
}

# expect: unknown
resource "huaweicloud_networking_secgroup" "undecided" {
  name                 = "undecided"
  delete_default_rules = var.enabled
}
