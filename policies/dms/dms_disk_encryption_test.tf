variable "enabled" {}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "off" {
  disk_encrypted_enable = false
}

resource "huaweicloud_dms_kafka_instance" "on" {
  disk_encrypted_enable = true
}

# expect: unknown
resource "huaweicloud_dms_kafka_instance" "undecided" {
  disk_encrypted_enable = var.enabled
}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "off" {
  disk_encrypted_enable = false
}
