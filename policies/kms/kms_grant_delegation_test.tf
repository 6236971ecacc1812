variable "operations" {}

# expect: fail
resource "huaweicloud_kms_grant" "delegating" {
  key_id            = "key"
  grantee_principal = "user"
  operations        = ["describe-key", "create-grant"]
}

resource "huaweicloud_kms_grant" "using" {
  key_id            = "key"
  grantee_principal = "user"
  operations        = ["encrypt-data", "decrypt-data"]
}

# expect: unknown
resource "huaweicloud_kms_grant" "undecided" {
  key_id            = "key"
  grantee_principal = "user"
  operations        = var.operations
}
