variable "enabled" {}

# expect: fail
resource "huaweicloud_vpc" "omitted" {
  name = "omitted"
  cidr = "10.0.0.0/16"
}

# expect: fail
resource "huaweicloud_vpc_v1" "old_name" {
  name = "old"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc" "logged" {
  name = "logged"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_flow_log" "logged" {
  name          = "logged"
  resource_type = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  resource_id   = huaweicloud_vpc.logged.id
}

# expect: fail
resource "huaweicloud_vpc" "paused" {
  name = "paused"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_flow_log" "paused" {
  name          = "paused"
  resource_type = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  resource_id   = huaweicloud_vpc.paused.id
  enabled       = false
}

# expect: unknown
resource "huaweicloud_vpc" "undecided" {
  name = "undecided"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc_flow_log" "undecided" {
  name          = "undecided"
  resource_type = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  resource_id   = huaweicloud_vpc.undecided.id
  enabled       = var.enabled
}
