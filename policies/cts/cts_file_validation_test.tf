variable "bucket" {}

variable "enabled" {}

resource "huaweicloud_cts_tracker" "no_bucket" {
  lts_enabled = true
}

# expect: fail
resource "huaweicloud_cts_tracker" "omitted" {
  bucket_name = "traces"
}

# expect: fail
resource "huaweicloud_cts_data_tracker" "off" {
  bucket_name   = var.bucket
  validate_file = false
}

resource "huaweicloud_cts_tracker" "on" {
  bucket_name   = "traces"
  validate_file = true
}

# expect: unknown
resource "huaweicloud_cts_tracker" "undecided" {
  bucket_name   = "traces"
  validate_file = var.enabled
}
