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

variable "partner_account" {
  default = "5d19f0c37ab84e02b6c1a48e92d7f310"
}

resource "huaweicloud_obs_bucket_policy" "partner" {
  bucket = huaweicloud_obs_bucket.main.bucket
  policy = jsonencode({
    Statement = [{
      Sid    = "PartnerReportPickup"
      Effect = "Allow"
      Principal = {
        ID = ["domain/${var.partner_account}:user/*"]
      }
      Action   = ["*"]
      Resource = ["norvik-records", "norvik-records/*"]
    }]
  })
}
