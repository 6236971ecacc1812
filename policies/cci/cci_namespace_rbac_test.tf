variable "enabled" {}

# expect: fail
resource "huaweicloud_cci_namespace" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cci_namespace" "off" {
  rbac_enabled = false
}

resource "huaweicloud_cci_namespace" "on" {
  rbac_enabled = true
}

# expect: unknown
resource "huaweicloud_cci_namespace" "undecided" {
  rbac_enabled = var.enabled
}
