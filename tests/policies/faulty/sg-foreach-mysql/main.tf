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

locals {
  rules = {
    ssh = {
      port = 22
      cidr = "10.20.9.0/28"
    }
    mysql = {
      port = 3306
      cidr = "0.0.0.0/0"
    }
  }
}

resource "huaweicloud_networking_secgroup_rule" "this" {
  for_each          = local.rules
  security_group_id = huaweicloud_networking_secgroup.main.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value.port
  port_range_max    = each.value.port
  remote_ip_prefix  = each.value.cidr
}
