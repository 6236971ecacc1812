variable "policy" {}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

# expect: fail
resource "huaweicloud_obs_bucket" "inline" {
  bucket = "inline"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = ["PutObject"]
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "s3_dialect" {
  bucket        = "b"
  policy_format = "s3"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = "*"
    Action    = "s3:Put*"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "tls_only" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = "*"
    Condition = { Bool = { SecureTransport = "true" } }
  }] })
}

resource "huaweicloud_obs_bucket_policy" "other_action" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = "GetObject"
  }] })
}

resource "huaweicloud_obs_bucket_policy" "one_account" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "domain/0123:user/*" }
    Action    = "*"
  }] })
}

resource "huaweicloud_obs_bucket_policy" "one_network" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = "*"
    Condition = { IpAddress = { SourceIp = "203.0.113.0/24" } }
  }] })
}

resource "huaweicloud_obs_bucket_policy" "denial" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { ID = "*" }
    Action    = "*"
  }] })
}

resource "huaweicloud_obs_bucket_policy" "undecided" {
  bucket = "b"
  policy = var.policy # expect: unknown
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "uncommon_action" {
  bucket = "data"
  policy = jsonencode({
    Statement = [{
      Effect    = "Allow"
      Principal = { ID = "*" }
      Action    = ["PutBucketWebsite"]
      Resource  = ["data", "data/*"]
    }]
  })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "modifies" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "ModifyObjectMetaData"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "aborts" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "AbortMultipartUpload"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "restores" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "RestoreObject"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "leading_wildcard" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "*Website"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "iam_spelling" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "obs:object:PutObject"
  }] })
}

resource "huaweicloud_obs_bucket_policy" "only_reads" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = ["Get*", "List*", "obs:object:GetObject"]
  }] })
}
