variable "method" {}

# expect: fail
resource "huaweicloud_vpn_server" "omitted" {
  p2c_vgw_id  = "gateway"
  client_cidr = "172.16.0.0/24"
}

# expect: fail
resource "huaweicloud_vpn_server" "password" {
  p2c_vgw_id       = "gateway"
  client_cidr      = "172.16.0.0/24"
  client_auth_type = "LOCAL_PASSWORD"
}

resource "huaweicloud_vpn_server" "certificate" {
  p2c_vgw_id       = "gateway"
  client_cidr      = "172.16.0.0/24"
  client_auth_type = "CERT"
}

# expect: unknown
resource "huaweicloud_vpn_server" "undecided" {
  p2c_vgw_id       = "gateway"
  client_cidr      = "172.16.0.0/24"
  client_auth_type = var.method
}
