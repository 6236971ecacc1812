# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "inline" {
  bucket = "inline"
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { ID = "*" }
    Action    = "*"
    Condition = { Bool = { "g:SecureTransport" = "false" } }
  }] })
}

resource "huaweicloud_obs_bucket" "companion" {
  bucket = "companion"
}

resource "huaweicloud_obs_bucket_policy" "companion" {
  bucket = huaweicloud_obs_bucket.companion.id
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = "*"
    Action    = "s3:*"
    Condition = { Bool = { "aws:SecureTransport" = false } }
  }] })
}

resource "huaweicloud_obs_bucket" "named" {
  bucket = "named"
}

resource "huaweicloud_obs_bucket_policy" "named" {
  bucket = "named"
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { ID = "*" }
    Action    = "*"
    Condition = { Bool = { "g:SecureTransport" = "false" } }
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket" "reads_only" {
  bucket = "reads-only"
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { ID = "*" }
    Action    = "GetObject"
    Condition = { Bool = { "g:SecureTransport" = "false" } }
  }] })
}
