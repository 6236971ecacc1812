terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "huaweicloud_networking_secgroup" "main" {
  name                 = "workload"
  description          = "Production workload"
  delete_default_rules = true
}

variable "sources" {
  default = ["10.20.0.0/16", "0.0.0.0/0"]
}

resource "huaweicloud_networking_secgroup_rule" "services" {
  count             = length(var.sources)
  security_group_id = huaweicloud_networking_secgroup.main.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 1024
  port_range_max    = 65535
  remote_ip_prefix  = var.sources[count.index]
}
