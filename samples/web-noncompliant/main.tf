# A web server with a bucket for its assets, and three common mistakes.

terraform {
  required_providers {
    huaweicloud = {
      source  = "huawei.com/provider/huaweicloud"
      version = ">= 1.70.0"
    }
  }
}

provider "huaweicloud" {
  region = "cn-north-4"
}

variable "environment" {
  type = string
}

variable "admin_network" {
  description = "Where SSH may come from"
  type        = string
  default     = "0.0.0.0/0"
}

variable "bucket_overrides" {
  type    = map(string)
  default = {}
}

locals {
  name   = "shop-${var.environment}"
  bucket = merge({ acl = "private", storage_class = "STANDARD" }, var.bucket_overrides)
  ingress = {
    https = { ports = "443", from = "0.0.0.0/0" }
    ssh   = { ports = "22", from = var.admin_network }
  }
}

resource "huaweicloud_obs_bucket" "assets" {
  bucket        = "${local.name}-assets"
  acl           = local.bucket.acl
  storage_class = local.bucket.storage_class
  versioning    = true
}

resource "huaweicloud_networking_secgroup" "web" {
  name                 = local.name
  delete_default_rules = true
}

resource "huaweicloud_networking_secgroup_rule" "ingress" {
  for_each = local.ingress

  security_group_id = huaweicloud_networking_secgroup.web.id
  description       = "Inbound ${each.key}"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = each.value.ports
  remote_ip_prefix  = each.value.from
}

variable "subnet_id" {
  type = string
}

resource "huaweicloud_compute_instance" "web" {
  name               = local.name
  image_name         = "Ubuntu 22.04 server 64bit"
  flavor_id          = "s6.large.2"
  key_pair           = "operations"
  security_group_ids = [huaweicloud_networking_secgroup.web.id]

  network {
    uuid = var.subnet_id
  }
}
