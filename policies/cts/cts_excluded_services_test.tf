variable "services" {}

resource "huaweicloud_cts_tracker" "omitted" {}

resource "huaweicloud_cts_tracker" "empty" {
  exclude_service = []
}

# expect: fail
resource "huaweicloud_cts_tracker" "kms" {
  exclude_service = ["KMS"]
}

# expect: unknown
resource "huaweicloud_cts_tracker" "undecided" {
  exclude_service = var.services
}
