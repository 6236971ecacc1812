variable "enabled" {}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "off" {
  ssl_enable = false
}

resource "huaweicloud_dms_rabbitmq_instance" "on" {
  ssl_enable = true
}

# expect: unknown
resource "huaweicloud_dms_rabbitmq_instance" "undecided" {
  ssl_enable = var.enabled
}
