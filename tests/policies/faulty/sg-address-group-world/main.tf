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

resource "huaweicloud_vpc_address_group" "admins" {
  name      = "admins"
  addresses = ["10.20.9.0/28", "0.0.0.0/0"]
}

resource "huaweicloud_networking_secgroup_rule" "admin" {
  security_group_id       = huaweicloud_networking_secgroup.main.id
  direction               = "ingress"
  ethertype               = "IPv4"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.admins.id
}
