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

resource "huaweicloud_css_cluster" "logs" {
  name              = "search"
  engine_version    = "7.10.2"
  availability_zone = "ap-southeast-3a"
  vpc_id            = huaweicloud_vpc.main.id
  subnet_id         = huaweicloud_vpc_subnet.main.id
  security_group_id = huaweicloud_networking_secgroup.main.id
  security_mode     = true
  password          = random_password.admin.result
  https_enabled     = true
  ess_node_config {
    flavor          = "ess.spec-4u8g"
    instance_number = 3
    volume {
      volume_type = "HIGH"
      size        = 80
    }
  }
  disk_encryption {
    system_encrypted = "1"
    system_cmk_id    = huaweicloud_kms_key.main.id
  }
  backup_strategy {
    start_time  = "01:00 GMT+08:00"
    keep_days   = 14
    bucket      = "norvik-snapshots"
    backup_path = "css"
    agency      = "css-obs"
  }
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = false
    whitelist         = "10.20.0.0/16"
  }
}
