variable "limit" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identity_password_policy" "just_outside" {
  password_char_combination = 2
}

resource "huaweicloud_identity_password_policy" "at_limit" {
  password_char_combination = 3
}

# expect: unknown
resource "huaweicloud_identity_password_policy" "undecided" {
  password_char_combination = var.limit
}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "omitted" {}

# expect: fail
resource "huaweicloud_identityv5_password_policy" "just_outside" {
  password_char_combination = 2
}

resource "huaweicloud_identityv5_password_policy" "at_limit" {
  password_char_combination = 3
}

# expect: fail
resource "huaweicloud_identitycenter_password_policy" "letters" {
  require_numbers = false
  require_symbols = false
}

resource "huaweicloud_identitycenter_password_policy" "three" {
  require_symbols = false
}
