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
