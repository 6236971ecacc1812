variable "bucket" {}

variable "enabled" {}

# expect: fail
resource "huaweicloud_cts_tracker" "omitted" {}

# expect: fail
resource "huaweicloud_cts_tracker" "off" {
  lts_enabled = false
}

resource "huaweicloud_cts_tracker" "to_bucket" {
  bucket_name = var.bucket
}

resource "huaweicloud_cts_tracker" "to_lts" {
  lts_enabled = true
}

# expect: unknown
resource "huaweicloud_cts_tracker" "undecided" {
  lts_enabled = var.enabled
}
