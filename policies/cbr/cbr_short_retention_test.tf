variable "days" {}

resource "huaweicloud_cbr_policy" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cbr_policy" "short" {
  time_period = 3
}

resource "huaweicloud_cbr_policy" "week" {
  time_period = 7
}

# expect: fail
resource "huaweicloud_cbr_policy" "few" {
  backup_quantity = 2
}

resource "huaweicloud_cbr_policy" "many" {
  backup_quantity = 14
}

resource "huaweicloud_cbr_policy" "long_term" {
  backup_quantity = 2
  long_term_retention {
    monthly = 12
  }
}

# expect: unknown
resource "huaweicloud_cbr_policy" "undecided" {
  time_period = var.days
}
