variable "limit" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "just_outside" {
  number_of_recent_passwords_disallowed = 4
}

resource "huaweicloud_identity_password_policy" "at_limit" {
  number_of_recent_passwords_disallowed = 5
}

# expect: unknown
resource "huaweicloud_identity_password_policy" "undecided" {
  number_of_recent_passwords_disallowed = var.limit
}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "just_outside" {
  password_reuse_prevention = 4
}

resource "huaweicloud_identityv5_password_policy" "at_limit" {
  password_reuse_prevention = 5
}
