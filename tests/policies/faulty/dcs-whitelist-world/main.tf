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

variable "clients" {
  default = ["0.0.0.0/0"]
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
  password           = random_password.admin.result
  ssl_enable         = true
  whitelist_enable   = true
  whitelists {
    group_name = "apps"
    ip_address = var.clients
  }
  backup_policy {
    backup_type = "auto"
    save_days   = 7
    period_type = "weekly"
    backup_at   = [1, 2, 3, 4, 5, 6, 7]
    begin_at    = "02:00-03:00"
  }
}
