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

variable "bucket_acl" {
  default = "public-read-write"
}

resource "huaweicloud_obs_bucket" "uploads" {
  bucket        = "norvik-uploads"
  acl           = var.bucket_acl
  versioning    = true
  encryption    = true
  sse_algorithm = "kms"
  kms_key_id    = huaweicloud_kms_key.main.id
  logging {
    target_bucket = "norvik-central-logs"
    target_prefix = "uploads/"
    agency        = "obs-logging"
  }
}
