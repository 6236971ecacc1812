variable "enabled" {}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "off" {
  enable_acl = false
}

resource "huaweicloud_dms_rocketmq_instance" "on" {
  enable_acl = true
}

# expect: unknown
resource "huaweicloud_dms_rocketmq_instance" "undecided" {
  enable_acl = var.enabled
}
