resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "all" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "domain/0123:user/*" }
    Action    = "*"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "s3_dialect" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { AWS = "arn:aws:iam::0123:root" }
    Action    = ["s3:*"]
  }] })
}

resource "huaweicloud_obs_bucket_policy" "listed" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "domain/0123:user/*" }
    Action    = ["GetObject"]
  }] })
}

resource "huaweicloud_obs_bucket_policy" "denial" {
  bucket = "b"
  policy = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { ID = "domain/0123:user/*" }
    Action    = "*"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "anyone_at_an_address" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = ["*"] }, Action = ["*"], Condition = { IpAddress = { SourceIp = ["203.0.113.0/24"] } }
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "all_but_one" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = ["domain/a:user/b"] }, NotAction = ["GetBucketLogging"]
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "iam_spelling" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "domain/a:user/b" }, Action = "obs:*:*"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "two_stars" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "domain/a:user/b" }, Action = "**"
  }] })
}

resource "huaweicloud_obs_bucket_policy" "objects_only" {
  policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { ID = "domain/a:user/b" }, Action = "obs:object:*"
  }] })
}
