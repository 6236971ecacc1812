# expect: fail
resource "huaweicloud_cfw_eip_auto_protection" "off" {
  status = 0
}

resource "huaweicloud_cfw_eip_auto_protection" "on" {
  status = 1
}
