terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
    random = {
      source = "hashicorp/random"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "random_password" "admin" {
  length           = 24
  min_upper        = 2
  min_lower        = 2
  min_numeric      = 2
  min_special      = 2
  override_special = "!#%"
}

resource "huaweicloud_kms_key" "main" {
  key_alias        = "prod-data"
  rotation_enabled = true
  pending_days     = "30"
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

resource "huaweicloud_dms_kafka_instance" "events" {
  name                  = "events"
  flavor_id             = "c6.2u4g.cluster"
  engine_version        = "2.7"
  storage_spec_code     = "dms.physical.storage.ultra.v2"
  storage_space         = 600
  broker_num            = 3
  availability_zones    = ["ap-southeast-3a"]
  vpc_id                = huaweicloud_vpc.main.id
  network_id            = huaweicloud_vpc_subnet.main.id
  security_group_id     = huaweicloud_networking_secgroup.main.id
  access_user           = "broker"
  password              = random_password.admin.result
  ssl_enable            = true
  disk_encrypted_enable = true
  disk_encrypted_key    = huaweicloud_kms_key.main.id
  security_protocol     = "SASL_PLAINTEXT"
  enabled_mechanisms    = ["PLAIN"]
}
