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

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

resource "huaweicloud_network_acl_rule" "console" {
  name              = "console"
  protocol          = "tcp"
  action            = "allow"
  source_ip_address = "0.0.0.0/0"
  destination_port  = "23"
}

resource "huaweicloud_network_acl" "main" {
  name          = "appliances"
  inbound_rules = [huaweicloud_network_acl_rule.console.id]
  subnets       = [huaweicloud_vpc_subnet.main.id]
}
