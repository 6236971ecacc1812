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

variable "enforce_acl" {
  default = false
}

resource "huaweicloud_vpc_network_acl" "db" {
  name    = "database-tier"
  enabled = var.enforce_acl
  ingress_rules {
    action                 = "allow"
    ip_version             = 4
    protocol               = "tcp"
    source_ip_address      = "10.20.2.0/24"
    destination_port       = "3306"
    destination_ip_address = "10.20.1.0/24"
  }
  associated_subnets {
    subnet_id = huaweicloud_vpc_subnet.main.id
  }
}
