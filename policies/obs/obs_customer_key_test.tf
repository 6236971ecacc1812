resource "huaweicloud_kms_key" "own" {
  key_alias = "own"
}

resource "huaweicloud_obs_bucket" "unencrypted" {
  bucket = "unencrypted"
}

# expect: fail
resource "huaweicloud_obs_bucket" "omitted" {
  bucket     = "omitted"
  encryption = true
}

resource "huaweicloud_obs_bucket" "obs_key" {
  bucket        = "obs-key"
  encryption    = true
  sse_algorithm = "AES256" # expect: fail
}

resource "huaweicloud_obs_bucket" "own_key" {
  bucket     = "own-key"
  encryption = true
  kms_key_id = huaweicloud_kms_key.own.id
}
