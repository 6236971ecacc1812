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

resource "huaweicloud_rds_instance" "main" {
  name                = "orders"
  flavor              = "rds.mysql.n1.large.2.ha"
  availability_zone   = ["ap-southeast-3a", "ap-southeast-3b"]
  ha_replication_mode = "semisync"
  vpc_id              = huaweicloud_vpc.main.id
  subnet_id           = huaweicloud_vpc_subnet.main.id
  security_group_id   = huaweicloud_networking_secgroup.main.id
  ssl_enable          = true
  db {
    type     = "MySQL"
    version  = "8.0"
    password = random_password.admin.result
  }
  volume {
    type               = "CLOUDSSD"
    size               = 100
    disk_encryption_id = huaweicloud_kms_key.main.id
  }
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 14
  }
}

resource "random_password" "admin" {
  length           = 24
  min_upper        = 2
  min_lower        = 2
  min_numeric      = 2
  min_special      = 2
  override_special = "!#%"
}

resource "huaweicloud_rds_mysql_account" "dba" {
  instance_id = huaweicloud_rds_instance.main.id
  name        = "maintenance"
  password    = random_password.admin.result
  hosts       = ["%"]
}
