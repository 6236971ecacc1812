variable "multi_az" {}

# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "good" {
  bucket   = "good"
  multi_az = true
}

resource "huaweicloud_obs_bucket" "bad" {
  bucket   = "bad"
  multi_az = "false" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket   = "undecided"
  multi_az = var.multi_az # expect: unknown
}
