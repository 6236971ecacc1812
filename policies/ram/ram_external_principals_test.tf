variable "enabled" {}

# expect: fail
resource "huaweicloud_ram_resource_share" "omitted" {
  name = "omitted"
}

resource "huaweicloud_ram_resource_share" "off" {
  allow_external_principals = false
}

# expect: fail
resource "huaweicloud_ram_resource_share" "on" {
  allow_external_principals = true
}

# expect: unknown
resource "huaweicloud_ram_resource_share" "undecided" {
  allow_external_principals = var.enabled
}
