# The same web server and bucket, mended.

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

locals {
  name = "shop-${var.environment}"
  tags = { owner = "storefront", environment = var.environment }
  ingress = {
    https = { ports = "443", from = "0.0.0.0/0" }
    ssh   = { ports = "22", from = var.admin_network }
  }
}

resource "huaweicloud_kms_key" "data" {
  key_alias        = local.name
  rotation_enabled = true
  pending_days     = "30"
}

# policy-gate:waive obs-block-public-access The provider that RFS offers has no such resource.
resource "huaweicloud_obs_bucket" "assets" {
  bucket     = "${local.name}-assets"
  acl        = "private"
  encryption = true
  kms_key_id = huaweicloud_kms_key.data.id
  versioning = true
  multi_az   = true
  tags       = local.tags

  policy = jsonencode({
    Statement = [{
      Effect    = "Deny"
      Principal = { ID = "*" }
      Action    = "*"
      Resource  = ["${local.name}-assets", "${local.name}-assets/*"]
      Condition = { Bool = { "g:SecureTransport" = "false" } }
    }]
  })

  logging {
    target_bucket = var.log_bucket
    target_prefix = "${local.name}/"
    agency        = "obs-logging"
  }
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

resource "huaweicloud_compute_instance" "web" {
  name                   = local.name
  image_name             = "Ubuntu 22.04 server 64bit"
  flavor_id              = "s6.large.2"
  key_pair               = "operations"
  agency_name            = "web-server"
  agent_list             = "ces,hss"
  system_disk_kms_key_id = huaweicloud_kms_key.data.id
  security_group_ids     = [huaweicloud_networking_secgroup.web.id]
  tags                   = local.tags

  network {
    uuid = var.subnet_id
  }
}

resource "huaweicloud_cbr_policy" "nightly" {
  name        = "${local.name}-nightly"
  type        = "backup"
  time_period = 30

  backup_cycle {
    interval        = 1
    execution_times = ["18:00"]
  }
}

resource "huaweicloud_cbr_vault" "web" {
  name            = local.name
  type            = "server"
  protection_type = "backup"
  size            = 200
  is_multi_az     = true
  tags            = local.tags

  policy {
    id = huaweicloud_cbr_policy.nightly.id
  }

  resources {
    server_id = huaweicloud_compute_instance.web.id
  }
}
