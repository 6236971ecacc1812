variable "days" {}

resource "huaweicloud_kms_key" "omitted" {
  key_alias = "omitted"
}

# expect: fail
resource "huaweicloud_kms_key" "week" {
  key_alias    = "week"
  pending_days = "7"
}

# expect: fail
resource "huaweicloud_kms_key" "number" {
  key_alias    = "number"
  pending_days = 29
}

resource "huaweicloud_kms_key" "month" {
  key_alias    = "month"
  pending_days = "30"
}

resource "huaweicloud_kms_key" "longest" {
  key_alias    = "longest"
  pending_days = "1096"
}

resource "huaweicloud_kms_key" "empty" {
  key_alias    = "empty"
  pending_days = ""
}

# expect: unknown
resource "huaweicloud_kms_key" "undecided" {
  key_alias    = "undecided"
  pending_days = var.days
}
