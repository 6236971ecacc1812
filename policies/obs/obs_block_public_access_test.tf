# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "blocked" {
  bucket = "blocked"
}

resource "huaweicloud_obs_bucket_bpa" "whole" {
  bucket                  = huaweicloud_obs_bucket.blocked.bucket
  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

# expect: fail
resource "huaweicloud_obs_bucket_bpa" "partial" {
  bucket              = "elsewhere"
  block_public_acls   = true
  ignore_public_acls  = true
  block_public_policy = true
}
