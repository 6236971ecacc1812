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

resource "huaweicloud_workspace_desktop" "contractor" {
  flavor_id       = "workspace.x86.ultimate.large2"
  image_type      = "market"
  image_id        = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  vpc_id          = huaweicloud_vpc.main.id
  security_groups = [huaweicloud_networking_secgroup.main.id]
  user_name       = "contractor01"
  user_email      = "contractor01@example.com"
  user_group      = "administrators"
  root_volume {
    type   = "SSD"
    size   = 80
    kms_id = huaweicloud_kms_key.main.id
  }
  nic {
    network_id = huaweicloud_vpc_subnet.main.id
  }
}
