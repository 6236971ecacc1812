variable "acl" {}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "log_delivery" {
  bucket = "log-delivery"
  acl    = "log-delivery-write"
}

resource "huaweicloud_obs_bucket" "read" {
  bucket = "read"
  acl    = "public-read" # expect: fail
}

resource "huaweicloud_obs_bucket" "read_write" {
  bucket = "read-write"
  acl    = "public-read-write" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket = "undecided"
  acl    = var.acl # expect: unknown
}

resource "huaweicloud_obs_bucket_acl" "granted" {
  bucket = "b"
  public_permission {
    access_to_bucket = ["READ"] # expect: fail
  }
}

resource "huaweicloud_obs_bucket_acl" "owner_only" {
  bucket = "b"
  owner_permission {
    access_to_bucket = ["READ"]
  }
}

# expect: fail
resource "huaweicloud_obs_bucket" "delivered" {
  acl = "public-read-delivered"
}

# expect: fail
resource "huaweicloud_obs_bucket" "any_account" {
  acl = "authenticated-read"
}
