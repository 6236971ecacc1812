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

resource "huaweicloud_as_configuration" "workers" {
  scaling_configuration_name = "workers"
  instance_config {
    flavor             = "s6.large.2"
    image              = data.huaweicloud_images_image.os.id
    security_group_ids = [huaweicloud_networking_secgroup.main.id]
    key_name           = "ops"
    disk {
      size        = 40
      volume_type = "SSD"
      disk_type   = "SYS"
      kms_id      = huaweicloud_kms_key.main.id
    }
    public_ip {
      eip {
        ip_type = "5_bgp"
        bandwidth {
          share_type    = "PER"
          charging_mode = "traffic"
          size          = 5
        }
      }
    }
  }
}
