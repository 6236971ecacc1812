variable "given" {}

variable "not_given" {}

variable "defaulted" {
  default   = "example-secret-1"
  sensitive = true
}

variable "overridden" {
  default = "example-secret-2"
}

variable "blank" {
  default = ""
}

locals {
  token = "example-token"
}

provider "huaweicloud" {
  region = "cn-north-4"
}

provider "huaweicloud" {
  alias      = "literal"
  access_key = "EXAMPLEACCESSKEY" # expect: fail
  secret_key = "example-secret-3" # expect: fail
}

# expect: fail
provider "huaweicloud" {
  alias      = "variable_default"
  secret_key = var.defaulted
}

# expect: fail
provider "huaweicloud" {
  alias          = "local"
  security_token = local.token
}

# expect: fail
provider "huaweicloud" {
  alias = "oidc"
  assume_role_with_oidc {
    agency_name = "ci"
    domain_id   = "account"
    idp_id      = "forge"
    id_token    = "example-id-token"
  }
}

provider "huaweicloud" {
  alias      = "given"
  access_key = var.given
  secret_key = var.overridden
}

provider "huaweicloud" {
  alias      = "not_given"
  secret_key = var.not_given
}

provider "huaweicloud" {
  alias    = "empty"
  password = var.blank
}

# expect: fail
provider "huaweicloud" {
  alias = "client_key"
  key   = "-----BEGIN PRIVATE KEY-----\nexample\n-----END PRIVATE KEY-----"
}

provider "huaweicloud" {
  alias = "client_key_file"
  key   = "/etc/ssl/client.key"
}
