# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "logged" {
  bucket = "logged"
  logging {
    target_bucket = huaweicloud_obs_bucket.logs.id
  }
}

resource "huaweicloud_obs_bucket" "logs" {
  bucket = "logs"
}

resource "huaweicloud_obs_bucket" "delivery" {
  bucket = "delivery"
  acl    = "log-delivery-write"
}
