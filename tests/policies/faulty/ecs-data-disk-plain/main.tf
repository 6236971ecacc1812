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

data "huaweicloud_images_image" "os" {
  name        = "Ubuntu 22.04 server 64bit"
  visibility  = "public"
  most_recent = true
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

variable "disk_sizes" {
  default = [500]
}

resource "huaweicloud_compute_instance" "files" {
  name                   = "app-01"
  flavor_id              = "s6.large.2"
  image_id               = data.huaweicloud_images_image.os.id
  availability_zone      = "ap-southeast-3a"
  security_group_ids     = [huaweicloud_networking_secgroup.main.id]
  key_pair               = "ops"
  system_disk_kms_key_id = huaweicloud_kms_key.main.id
  agent_list             = "ces,hss"
  network {
    uuid = huaweicloud_vpc_subnet.main.id
  }
  dynamic "data_disks" {
    for_each = var.disk_sizes
    content {
      type = "SSD"
      size = data_disks.value
    }
  }
}
