terraform {
  backend "s3" {
    bucket     = "state"
    key        = "shop.tfstate"
    access_key = "DUMMYACCESSKEY" # expect: fail
    secret_key = "dummy/secret"   # expect: fail
    token      = ""

    skip_credentials_validation = true
  }
}

variable "given" {}
variable "defaulted" { default = "dummy/default" }

# expect: fail
data "terraform_remote_state" "written" {
  backend = "s3"
  config  = { key = "network.tfstate", access_key = "DUMMYACCESSKEY" }
}

# expect: fail
data "terraform_remote_state" "defaulted" {
  backend = "s3"
  config  = { key = "network.tfstate", secret_key = var.defaulted }
}

# expect: fail
data "terraform_remote_state" "nested" {
  backend = "s3"
  config  = { key = "network.tfstate", assume_role_with_web_identity = { web_identity_token = "dummy-token" } }
}

# expect: fail
data "terraform_remote_state" "in_an_address" {
  backend = "pg"
  config = {
    conn_str = "postgres://app:dummy-word@db/state"
  }
}

data "terraform_remote_state" "given" {
  backend = "s3"
  config = {
    bucket      = var.given
    key         = "${var.given}/network.tfstate"
    secret_key  = var.given
    token       = ""
    credentials = "account.json"

    skip_credentials_validation = true
  }
}

# expect: unknown
data "terraform_remote_state" "wholly_unknown" {
  backend = "s3"
  config  = var.given
}
