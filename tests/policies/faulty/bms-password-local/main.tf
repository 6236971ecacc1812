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

locals {
  initial_login = "Hana@Rack7731"
}

resource "huaweicloud_bms_instance" "hana" {
  name              = "hana"
  image_id          = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  flavor_id         = "physical.s4.large"
  user_id           = "0a7c41e9b52d4f6c8e13d90b7f25a6c4"
  availability_zone = "ap-southeast-3a"
  vpc_id            = huaweicloud_vpc.main.id
  security_groups   = [huaweicloud_networking_secgroup.main.id]
  admin_pass        = local.initial_login
  charging_mode     = "prePaid"
  period_unit       = "month"
  period            = 1
  nics {
    subnet_id = huaweicloud_vpc_subnet.main.id
  }
}
