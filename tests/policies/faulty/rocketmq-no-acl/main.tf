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

resource "huaweicloud_dms_rocketmq_instance" "payments" {
  name               = "events"
  flavor_id          = "c6.4u8g.cluster"
  engine_version     = "4.8.0"
  storage_spec_code  = "dms.physical.storage.ultra.v2"
  storage_space      = 600
  broker_num         = 1
  availability_zones = ["ap-southeast-3a"]
  vpc_id             = huaweicloud_vpc.main.id
  subnet_id          = huaweicloud_vpc_subnet.main.id
  security_group_id  = huaweicloud_networking_secgroup.main.id
  ssl_enable         = true
  enable_acl         = false
}
