variable "secret" {}

variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_csms_secret" "omitted" {
  name        = "omitted"
  secret_text = var.secret
}

# expect: fail
resource "huaweicloud_csms_secret" "empty" {
  name        = "empty"
  secret_text = var.secret
  kms_key_id  = ""
}

resource "huaweicloud_csms_secret" "own_key" {
  name        = "own-key"
  secret_text = var.secret
  kms_key_id  = huaweicloud_kms_key.main.id
}

resource "huaweicloud_csms_secret" "given_key" {
  name        = "given-key"
  secret_text = var.secret
  kms_key_id  = var.key_id
}
