variable "password" {}

variable "reset" {}

resource "huaweicloud_identity_user" "omitted" {
  name     = "omitted"
  password = var.password
}

# expect: fail
resource "huaweicloud_identity_user" "kept" {
  name      = "kept"
  password  = var.password
  pwd_reset = false
}

resource "huaweicloud_identity_user" "no_password" {
  name      = "no-password"
  pwd_reset = false
}

resource "huaweicloud_identity_user" "machine" {
  name        = "machine"
  password    = var.password
  pwd_reset   = false
  access_type = "programmatic"
}

# expect: unknown
resource "huaweicloud_identity_user" "undecided" {
  name      = "undecided"
  password  = var.password
  pwd_reset = var.reset
}

# expect: fail
resource "huaweicloud_identityv5_login_profile" "omitted" {
  user_id  = "user"
  password = var.password
}

resource "huaweicloud_identityv5_login_profile" "reset" {
  user_id                 = "user"
  password                = var.password
  password_reset_required = true
}
