variable "enabled" {}

# expect: fail
resource "huaweicloud_rfs_stack" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_rfs_stack" "off" {
  name                 = "off"
  enable_auto_rollback = false
}

resource "huaweicloud_rfs_stack" "on" {
  name                 = "on"
  enable_auto_rollback = true
}

# expect: unknown
resource "huaweicloud_rfs_stack" "undecided" {
  name                 = "undecided"
  enable_auto_rollback = var.enabled
}
