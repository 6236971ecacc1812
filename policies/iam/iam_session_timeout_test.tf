variable "limit" {}

resource "huaweicloud_identity_login_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_login_policy" "just_outside" {
  session_timeout = 61
}

resource "huaweicloud_identity_login_policy" "at_limit" {
  session_timeout = 60
}

# expect: unknown
resource "huaweicloud_identity_login_policy" "undecided" {
  session_timeout = var.limit
}

resource "huaweicloud_identityv5_login_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_login_policy" "just_outside" {
  session_timeout = 61
}

resource "huaweicloud_identityv5_login_policy" "at_limit" {
  session_timeout = 60
}
