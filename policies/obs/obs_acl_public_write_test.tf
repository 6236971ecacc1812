variable "acl" {}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "read" {
  bucket = "read"
  acl    = "public-read"
}

resource "huaweicloud_obs_bucket" "read_write" {
  bucket = "read-write"
  acl    = "public-read-write" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket = "undecided"
  acl    = var.acl # expect: unknown
}

resource "huaweicloud_obs_bucket_acl" "write" {
  bucket = "b"
  public_permission {
    access_to_bucket = ["WRITE"]     # expect: fail
    access_to_acl    = ["WRITE_ACP"] # expect: fail
  }
}

resource "huaweicloud_obs_bucket_acl" "read" {
  bucket = "b"
  public_permission {
    access_to_bucket = ["READ"]
    access_to_acl    = ["READ_ACP"]
  }
}

# expect: fail
resource "huaweicloud_obs_bucket" "delivered" {
  acl = "public-read-write-delivered"
}
