# expect: fail
resource "huaweicloud_identitycenter_sso_configuration" "off" {
  mfa_mode               = "DISABLED"
  no_mfa_signin_behavior = "BLOCKED"
}

# expect: fail
resource "huaweicloud_identitycenter_sso_configuration" "optional" {
  mfa_mode               = "ALWAYS_ON"
  no_mfa_signin_behavior = "ALLOWED"
}

resource "huaweicloud_identitycenter_sso_configuration" "on" {
  mfa_mode               = "ALWAYS_ON"
  no_mfa_signin_behavior = "ALLOWED_WITH_ENROLLMENT"
}
