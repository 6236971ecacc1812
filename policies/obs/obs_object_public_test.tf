variable "acl" {}

resource "huaweicloud_obs_bucket_object" "omitted" {
  bucket  = "b"
  key     = "omitted"
  content = "x"
}

resource "huaweicloud_obs_bucket_object" "private" {
  bucket  = "b"
  key     = "private"
  content = "x"
  acl     = "private"
}

resource "huaweicloud_obs_bucket_object" "public" {
  bucket  = "b"
  key     = "public"
  content = "x"
  acl     = "public-read" # expect: fail
}

resource "huaweicloud_obs_bucket_object" "undecided" {
  bucket  = "b"
  key     = "undecided"
  content = "x"
  acl     = var.acl # expect: unknown
}

resource "huaweicloud_obs_bucket_object_acl" "granted" {
  bucket = "b"
  key    = "k"
  public_permission {
    access_to_object = ["READ"] # expect: fail
  }
}

# expect: fail
resource "huaweicloud_obs_bucket_object_acl" "rewritable" {
  public_permission {
    access_to_acl = ["WRITE_ACP"]
  }
}

# expect: fail
resource "huaweicloud_obs_bucket_object" "any_account" {
  acl = "authenticated-read"
}
