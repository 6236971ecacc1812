variable "days" {}

# expect: fail
resource "huaweicloud_lts_group" "short" {
  ttl_in_days = 30
}

resource "huaweicloud_lts_group" "long" {
  ttl_in_days = 180
}

resource "huaweicloud_lts_stream" "omitted" {
  stream_name = "app"
}

resource "huaweicloud_lts_stream" "inherited" {
  ttl_in_days = -1
}

# expect: fail
resource "huaweicloud_lts_stream" "short" {
  ttl_in_days = 7
}

# expect: unknown
resource "huaweicloud_lts_group" "undecided" {
  ttl_in_days = var.days
}
