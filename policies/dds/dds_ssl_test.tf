variable "enabled" {}

resource "huaweicloud_dds_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dds_instance" "off" {
  ssl = false
}

resource "huaweicloud_dds_instance" "on" {
  ssl = true
}

# expect: unknown
resource "huaweicloud_dds_instance" "undecided" {
  ssl = var.enabled
}

# expect: fail
resource "huaweicloud_dds_instance_v3" "old_name" {
  ssl = "false"
}
