# expect: fail
variable "db_password" {}

# expect: fail
variable "login" {}

# expect: fail
variable "api_token" {}

variable "encryption_key" {}

variable "name" {}

variable "not_given_password" {}

resource "huaweicloud_dcs_instance" "cache" {
  name     = var.name
  password = var.login
}
