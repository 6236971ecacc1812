variable "enabled" {}

resource "huaweicloud_swr_enterprise_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_swr_enterprise_instance" "off" {
  anonymous_access = false
}

# expect: fail
resource "huaweicloud_swr_enterprise_instance" "on" {
  anonymous_access = true
}

# expect: unknown
resource "huaweicloud_swr_enterprise_instance" "undecided" {
  anonymous_access = var.enabled
}
