variable "traffic" {}

resource "huaweicloud_vpc_flow_log" "omitted" {
  name          = "omitted"
  resource_type = "vpc"
  resource_id   = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
}

resource "huaweicloud_vpc_flow_log" "all" {
  name          = "all"
  resource_type = "vpc"
  resource_id   = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  traffic_type  = "all"
}

# expect: fail
resource "huaweicloud_vpc_flow_log" "accepted" {
  name          = "accepted"
  resource_type = "vpc"
  resource_id   = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  traffic_type  = "accept"
}

# expect: fail
resource "huaweicloud_vpc_flow_log" "rejected" {
  name          = "rejected"
  resource_type = "vpc"
  resource_id   = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  traffic_type  = "reject"
}

# expect: unknown
resource "huaweicloud_vpc_flow_log" "undecided" {
  name          = "undecided"
  resource_type = "vpc"
  resource_id   = "vpc"
  log_group_id  = "group"
  log_stream_id = "stream"
  traffic_type  = var.traffic
}
