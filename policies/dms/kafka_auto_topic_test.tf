variable "enabled" {}

resource "huaweicloud_dms_kafka_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dms_kafka_instance" "off" {
  enable_auto_topic = false
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "on" {
  enable_auto_topic = true
}

# expect: unknown
resource "huaweicloud_dms_kafka_instance" "undecided" {
  enable_auto_topic = var.enabled
}
