# expect: fail
resource "huaweicloud_kms_grant" "account" {
  type              = "domain"
  grantee_principal = "0a1b"
}

resource "huaweicloud_kms_grant" "user" {
  grantee_principal = "0a1b"
}
