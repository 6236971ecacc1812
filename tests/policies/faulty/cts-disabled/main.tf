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

resource "huaweicloud_obs_bucket" "main" {
  bucket        = "norvik-records"
  acl           = "private"
  versioning    = true
  encryption    = true
  sse_algorithm = "kms"
  kms_key_id    = huaweicloud_kms_key.main.id
  logging {
    target_bucket = "norvik-central-logs"
    target_prefix = "records/"
    agency        = "obs-logging"
  }
}

resource "huaweicloud_kms_key" "main" {
  key_alias        = "prod-data"
  rotation_enabled = true
  pending_days     = "30"
}

resource "huaweicloud_cts_tracker" "system" {
  enabled       = false
  bucket_name   = huaweicloud_obs_bucket.main.bucket
  file_prefix   = "cts"
  lts_enabled   = true
  validate_file = true
  kms_id        = huaweicloud_kms_key.main.id
}
