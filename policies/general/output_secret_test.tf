variable "password" {}

# expect: fail
output "db_password" {
  value = var.password
}

output "admin_password" {
  value     = var.password
  sensitive = true
}

output "secret_name" {
  value = "shop"
}

output "encryption_key" {
  value = "0a1b"
}

variable "api_token" {
  sensitive = true
}

variable "host" {
  sensitive = true
}

resource "huaweicloud_identity_access_key" "ci" {}

resource "random_password" "db" {}

locals {
  login = "root:${nonsensitive(var.api_token)}"
}

# expect: fail
output "key" {
  value = { ci = nonsensitive(huaweicloud_identity_access_key.ci.secret) }
}

# expect: fail
output "login" {
  value = base64encode(local.login)
}

# expect: fail
output "generated" {
  value = nonsensitive(random_password.db.result)
}

output "hidden" {
  value     = local.login
  sensitive = true
}

output "harmless" {
  value = [nonsensitive(sha256(var.api_token)), nonsensitive(var.api_token != ""), nonsensitive(var.host)]
}
