variable "given" {}

variable "not_given" {}

variable "defaulted" {
  default   = "example-secret-1"
  sensitive = true
}

# expect: fail
resource "huaweicloud_csms_secret" "literal" {
  name        = "literal"
  secret_text = "example-secret-2"
}

# expect: fail
resource "huaweicloud_csms_secret" "variable_default" {
  name        = "variable-default"
  secret_text = var.defaulted
}

# expect: fail
resource "huaweicloud_csms_secret" "encoded" {
  name          = "encoded"
  secret_binary = base64encode("example-secret-3")
}

resource "huaweicloud_csms_secret" "given" {
  name        = "given"
  secret_text = var.given
}

resource "huaweicloud_csms_secret" "given_within_json" {
  name        = "given-within-json"
  secret_text = jsonencode({ user = "app", password = var.given })
}

resource "huaweicloud_csms_secret" "not_given" {
  name        = "not-given"
  secret_text = var.not_given
}
