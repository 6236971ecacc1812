resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

resource "huaweicloud_cts_tracker" "no_bucket" {
  lts_enabled = true
}

# expect: fail
resource "huaweicloud_cts_tracker" "omitted" {
  bucket_name = "traces"
}

resource "huaweicloud_cts_tracker" "own_key" {
  bucket_name = "traces"
  kms_id      = huaweicloud_kms_key.main.id
}
