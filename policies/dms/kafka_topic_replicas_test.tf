variable "replicas" {}

resource "huaweicloud_dms_kafka_topic" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_kafka_topic" "one" {
  replicas = 1
}

resource "huaweicloud_dms_kafka_topic" "three" {
  replicas = 3
}

# expect: unknown
resource "huaweicloud_dms_kafka_topic" "undecided" {
  replicas = var.replicas
}
