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

locals {
  buckets = {
    reports = {
      acl = "private"
    }
    backups = {
      acl = "public-read"
    }
  }
}

resource "huaweicloud_obs_bucket" "this" {
  for_each      = local.buckets
  bucket        = "norvik-${each.key}"
  acl           = each.value.acl
  versioning    = true
  encryption    = true
  sse_algorithm = "kms"
  kms_key_id    = huaweicloud_kms_key.main.id
  logging {
    target_bucket = "norvik-central-logs"
    target_prefix = "${each.key}/"
    agency        = "obs-logging"
  }
}
