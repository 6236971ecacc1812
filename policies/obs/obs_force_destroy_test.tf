variable "force_destroy" {}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "good" {
  bucket        = "good"
  force_destroy = false
}

resource "huaweicloud_obs_bucket" "bad" {
  bucket        = "bad"
  force_destroy = "true" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket        = "undecided"
  force_destroy = var.force_destroy # expect: unknown
}
