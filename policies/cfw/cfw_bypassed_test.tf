# expect: fail
resource "huaweicloud_cfw_eip_all_protection_switch" "off" {
  bypass_operation = 1
}

resource "huaweicloud_cfw_eip_all_protection_switch" "on" {
  bypass_operation = 0
}

# expect: fail
resource "huaweicloud_cfw_black_white_list" "everyone" {
  list_type = 5
  address   = "0.0.0.0/0"
}

resource "huaweicloud_cfw_black_white_list" "partner" {
  list_type = 5
  address   = "203.0.113.7"
}

resource "huaweicloud_cfw_black_white_list" "blocked" {
  list_type = 4
  address   = "0.0.0.0/0"
}
