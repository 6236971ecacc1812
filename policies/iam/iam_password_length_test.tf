variable "limit" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "just_outside" {
  minimum_password_length = 13
}

resource "huaweicloud_identity_password_policy" "at_limit" {
  minimum_password_length = 14
}

# expect: unknown
resource "huaweicloud_identity_password_policy" "undecided" {
  minimum_password_length = var.limit
}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "just_outside" {
  minimum_password_length = 13
}

resource "huaweicloud_identityv5_password_policy" "at_limit" {
  minimum_password_length = 14
}

# expect: fail
resource "huaweicloud_identitycenter_password_policy" "short" {
  minimum_password_length = 8
}
