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

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

variable "bastion" {
  default = {
    owner = "platform"
    login = "Bast!on@6093k"
  }
}

resource "huaweicloud_cbh_instance" "bastion" {
  name              = "bastion"
  flavor_id         = "cbh.basic.10"
  vpc_id            = huaweicloud_vpc.main.id
  subnet_id         = huaweicloud_vpc_subnet.main.id
  security_group_id = huaweicloud_networking_secgroup.main.id
  availability_zone = "ap-southeast-3a"
  password          = var.bastion.login
  charging_mode     = "prePaid"
  period_unit       = "month"
  period            = 1
}
