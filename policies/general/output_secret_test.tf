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

variable "database" {
  sensitive = true
  type      = object({ user = string, password = string })
}

resource "random_password" "each" { count = 2 }
resource "tls_private_key" "deploy" {}
data "huaweicloud_csms_secret_version" "db" {}

# expect: fail
output "whole_object" {
  value = nonsensitive(var.database)
}

# expect: fail
output "splat" {
  value = nonsensitive(random_password.each[*].result)
}

# expect: fail
output "pem" {
  value = nonsensitive(tls_private_key.deploy.private_key_pem)
}

# expect: fail
output "stored" {
  value = nonsensitive(data.huaweicloud_csms_secret_version.db.secret_text)
}

output "other_parts" {
  value = [nonsensitive(var.database).user, nonsensitive(var.database.user), tls_private_key.deploy.public_key_pem]
}

# expect: fail
output "secret_access_key" {
  value = "exampleexampleexample"
}

output "require_password" {
  value = true
}

# expect: fail
output "enable_password" {
  value = "Example-Pass-1"
}

# expect: fail
output "use_token" {
  value = { ci = "exampleexampleexample" }
}

# expect: unknown
output "use_password" {
  value = var.password
}

output "has_password" {
  value = var.password != ""
}

output "has_token" {
  value = { ci = var.password != "", length = length(var.password) > 8 ? 1 : 0 }
}

output "requires_token" {
  value = "true"
}
