resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "mixed" {
  bucket = "mixed"
  cors_rule {
    allowed_origins = ["*"]
    allowed_methods = ["GET"]
  }
  cors_rule {
    allowed_origins = ["https://example.com"]
    allowed_methods = ["PUT"]
  }
  cors_rule {
    allowed_origins = ["*"] # expect: fail
    allowed_methods = ["GET", "PUT"]
  }
}
