variable "zone" {}

variable "zones" {}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "single" {
  availability_zones = ["cn-north-4a"]
}

resource "huaweicloud_dms_kafka_instance" "spread" {
  availability_zones = ["cn-north-4a", "cn-north-4b", "cn-north-4c"]
}

# expect: fail
resource "huaweicloud_dms_rabbitmq_instance" "older_spelling" {
  available_zones = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "any_one_zone" {
  availability_zones = [var.zone]
}

# expect: unknown
resource "huaweicloud_dms_rocketmq_instance" "undecided" {
  availability_zones = var.zones
}
