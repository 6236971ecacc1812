variable "limit" {}

resource "huaweicloud_identity_login_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_login_policy" "just_outside" {
  login_failed_times = 6
}

resource "huaweicloud_identity_login_policy" "at_limit" {
  login_failed_times = 5
}

# expect: unknown
resource "huaweicloud_identity_login_policy" "undecided" {
  login_failed_times = var.limit
}

resource "huaweicloud_identityv5_login_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_login_policy" "just_outside" {
  login_failed_times = 6
}

resource "huaweicloud_identityv5_login_policy" "at_limit" {
  login_failed_times = 5
}
