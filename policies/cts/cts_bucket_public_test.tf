variable "policy" {}

variable "acl" {}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_cts_tracker" "omitted" {
  bucket_name = huaweicloud_obs_bucket.omitted.bucket
}

resource "huaweicloud_obs_bucket" "no_traces" {
  bucket = "website"
  acl    = "public-read"
}

resource "huaweicloud_obs_bucket" "no_traces_any_policy" {
  bucket = "uploads"
  policy = var.policy
}

# expect: fail
resource "huaweicloud_obs_bucket" "public_acl" {
  bucket = "public-acl"
  acl    = "public-read"
}

resource "huaweicloud_cts_tracker" "public_acl" {
  bucket_name = huaweicloud_obs_bucket.public_acl.bucket
}

# expect: fail
resource "huaweicloud_obs_bucket" "named" {
  bucket = "named"
  acl    = "public-read-write"
}

resource "huaweicloud_cts_data_tracker" "named" {
  bucket_name = "named"
}

# expect: fail
resource "huaweicloud_obs_bucket" "inline" {
  bucket = "inline"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = "GetObject"
  }] })
}

resource "huaweicloud_cts_tracker" "inline" {
  bucket_name = huaweicloud_obs_bucket.inline.bucket
}

resource "huaweicloud_obs_bucket" "one_account" {
  bucket = "one-account"
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "domain/0123:user/*" }
    Action    = "GetObject"
  }] })
}

resource "huaweicloud_cts_tracker" "one_account" {
  bucket_name = huaweicloud_obs_bucket.one_account.bucket
}

# expect: fail
resource "huaweicloud_obs_bucket" "companion" {
  bucket = "companion"
}

resource "huaweicloud_cts_tracker" "companion" {
  bucket_name = huaweicloud_obs_bucket.companion.bucket
}

resource "huaweicloud_obs_bucket_policy" "companion" {
  bucket = huaweicloud_obs_bucket.companion.id
  policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { ID = "*" }
    Action    = "GetObject"
  }] })
}

# expect: fail
resource "huaweicloud_obs_bucket" "granted" {
  bucket = "granted"
}

resource "huaweicloud_cts_tracker" "granted" {
  bucket_name = huaweicloud_obs_bucket.granted.bucket
}

resource "huaweicloud_obs_bucket_acl" "granted" {
  bucket = huaweicloud_obs_bucket.granted.id
  public_permission {
    access_to_bucket = ["READ"]
  }
}

# expect: unknown
resource "huaweicloud_obs_bucket" "undecided" {
  bucket = "undecided"
  acl    = var.acl
}

resource "huaweicloud_cts_tracker" "undecided" {
  bucket_name = huaweicloud_obs_bucket.undecided.bucket
}

# expect: fail
resource "huaweicloud_obs_bucket" "open_acl" {
  bucket = "open-acl"
}

resource "huaweicloud_cts_tracker" "open_acl" {
  bucket_name = huaweicloud_obs_bucket.open_acl.bucket
}

resource "huaweicloud_obs_bucket_acl" "open_acl" {
  bucket = huaweicloud_obs_bucket.open_acl.id
  public_permission {
    access_to_acl = ["WRITE_ACP"]
  }
}
