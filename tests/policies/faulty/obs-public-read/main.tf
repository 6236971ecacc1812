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

resource "huaweicloud_obs_bucket" "exports" {
  bucket        = "norvik-customer-exports"
  acl           = "public-read"
  versioning    = true
  encryption    = true
  sse_algorithm = "kms"
  kms_key_id    = huaweicloud_kms_key.main.id
  logging {
    target_bucket = "norvik-central-logs"
    target_prefix = "customer-exports/"
    agency        = "obs-logging"
  }
}
