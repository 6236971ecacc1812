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

resource "huaweicloud_dcs_instance" "sessions" {
  name               = "sessions"
  engine             = "Redis"
  engine_version     = "6.0"
  capacity           = 2
  flavor             = "redis.ha.xu1.large.r2.2"
  availability_zones = ["ap-southeast-3a"]
  vpc_id             = huaweicloud_vpc.main.id
  subnet_id          = huaweicloud_vpc_subnet.main.id
  ssl_enable         = true
  whitelist_enable   = true
  whitelists {
    group_name = "apps"
    ip_address = ["10.20.1.0/24"]
  }
  backup_policy {
    backup_type = "auto"
    save_days   = 7
    period_type = "weekly"
    backup_at   = [1, 2, 3, 4, 5, 6, 7]
    begin_at    = "02:00-03:00"
  }
}
