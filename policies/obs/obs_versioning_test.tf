variable "versioning" {}

# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "good" {
  bucket     = "good"
  versioning = true
}

resource "huaweicloud_obs_bucket" "bad" {
  bucket     = "bad"
  versioning = "false" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket     = "undecided"
  versioning = var.versioning # expect: unknown
}
