variable "enabled" {}

# expect: fail
resource "huaweicloud_rfs_stack" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_rfs_stack" "off" {
  name                       = "off"
  enable_deletion_protection = false
}

resource "huaweicloud_rfs_stack" "on" {
  name                       = "on"
  enable_deletion_protection = true
}

# expect: unknown
resource "huaweicloud_rfs_stack" "undecided" {
  name                       = "undecided"
  enable_deletion_protection = var.enabled
}
