variable "clients" {}

resource "huaweicloud_gaussdb_client_auth_config" "strong" {
  type    = "hostssl"
  address = "10.0.1.0/24"
  method  = "sha256"
}

# expect: fail
resource "huaweicloud_gaussdb_client_auth_config" "anywhere" {
  type    = "hostssl"
  address = "0.0.0.0/0"
  method  = "sha256"
}

# expect: fail
resource "huaweicloud_gaussdb_client_auth_config" "no_ssl" {
  type    = "hostnossl"
  address = "10.0.1.0/24"
  method  = "sha256"
}

# expect: fail
resource "huaweicloud_gaussdb_client_auth_config" "md5" {
  type    = "hostssl"
  address = "10.0.1.0/24"
  method  = "md5"
}

resource "huaweicloud_gaussdb_client_auth_config" "rejection" {
  type    = "hostssl"
  address = "0.0.0.0/0"
  method  = "reject"
}

# expect: unknown
resource "huaweicloud_gaussdb_client_auth_config" "undecided" {
  type    = "hostssl"
  address = var.clients
  method  = "sha256"
}
