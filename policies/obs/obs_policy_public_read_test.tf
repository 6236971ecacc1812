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
    Action    = ["GetObject"]
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "s3_dialect" {
  bucket        = "b"
  policy_format = "s3"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = "*"
    Action    = "s3:Get*"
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
    Action    = "PutObject"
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
      Action    = ["ListBucketMultipartUploads"]
      Resource  = ["data", "data/*"]
    }]
  })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "all_but_one_vpc" {
  bucket = "data"
  policy = jsonencode({
    Statement = [{
      Effect    = "Allow"
      Principal = { ID = "*" }
      Action    = ["GetObject"]
      Resource  = ["data", "data/*"]
      Condition = { strneq = { SourceVpc = "untrusted" } }
    }]
  })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "half_the_internet" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Principal = { ID = "*" }, Action = "GetObject", Condition = { IpAddress = { SourceIp = ["0.0.0.0/1", "128.0.0.0/1"] } } }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "kind_of_caller" {
  policy = jsonencode({ Statement = [{
    Effect    = "Allow", Principal = { ID = ["*"] }, Action = ["GetObject"], Resource = ["b/*"]
    Condition = { Bool = { "g:PrincipalIsService" = "false" } }
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "iam_spelling" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "obs:object:GetObject"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "iam_wildcard" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "obs:*:*"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "leading_wildcard" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "*Acl"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "any_address" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "*" }, Action = "GetObject", Condition = { StringLike = { "g:SourceIp" = "*.*.*.*" } }
  }] })
}
