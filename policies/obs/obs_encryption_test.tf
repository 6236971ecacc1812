variable "encryption" {}

# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "good" {
  bucket     = "good"
  encryption = true
}

resource "huaweicloud_obs_bucket" "bad" {
  bucket     = "bad"
  encryption = "false" # expect: fail
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket     = "undecided"
  encryption = var.encryption # expect: unknown
}
