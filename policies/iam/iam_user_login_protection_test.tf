variable "access" {}

# expect: fail
resource "huaweicloud_identity_user" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_identity_user" "empty" {
  name                              = "empty"
  access_type                       = "console"
  login_protect_verification_method = ""
}

# expect: fail
resource "huaweicloud_identity_user_v3" "old_name" {
  name = "old"
}

resource "huaweicloud_identity_user" "protected" {
  name                              = "protected"
  login_protect_verification_method = "vmfa"
}

resource "huaweicloud_identity_user" "machine" {
  name        = "machine"
  access_type = "programmatic"
}

resource "huaweicloud_identity_user" "disabled" {
  name    = "disabled"
  enabled = false
}

# expect: unknown
resource "huaweicloud_identity_user" "undecided" {
  name        = "undecided"
  access_type = var.access
}
