variable "enabled" {}

# expect: fail
resource "huaweicloud_swr_enterprise_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_swr_enterprise_instance" "off" {
  obs_encrypt = false
}

resource "huaweicloud_swr_enterprise_instance" "on" {
  obs_encrypt = true
}

# expect: unknown
resource "huaweicloud_swr_enterprise_instance" "undecided" {
  obs_encrypt = var.enabled
}
