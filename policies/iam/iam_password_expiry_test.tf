variable "limit" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "just_outside" {
  password_validity_period = 91
}

resource "huaweicloud_identity_password_policy" "at_limit" {
  password_validity_period = 90
}

# expect: unknown
resource "huaweicloud_identity_password_policy" "undecided" {
  password_validity_period = var.limit
}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "just_outside" {
  password_validity_period = 91
}

resource "huaweicloud_identityv5_password_policy" "at_limit" {
  password_validity_period = 90
}

# expect: fail
resource "huaweicloud_identity_password_policy" "never" {
  password_validity_period = 0
}
