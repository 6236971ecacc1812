variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_evs_volume" "omitted" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

# expect: fail
resource "huaweicloud_evs_volume" "empty" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  kms_id            = ""
}

resource "huaweicloud_evs_volume" "own_key" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  kms_id            = huaweicloud_kms_key.main.id
}

resource "huaweicloud_evs_volume" "given_key" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  kms_id            = var.key_id
}

# expect: fail
resource "huaweicloud_evsv3_volume" "plain" {}

# expect: fail
resource "huaweicloud_blockstorage_volume_v2" "plain" {}

resource "huaweicloud_evsv3_volume" "encrypted" {
  metadata = { __system__encrypted = "1", __system__cmkid = "key" }
}

# expect: fail
resource "huaweicloud_evsv3_volume" "switched_off" {
  metadata = { __system__cmkid = "key", __system__encrypted = "0" }
}
