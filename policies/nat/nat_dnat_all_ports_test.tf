variable "protocol" {}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "any" {
  nat_gateway_id        = "nat"
  protocol              = "any"
  internal_service_port = 0
  external_service_port = 0
}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "capitals" {
  nat_gateway_id        = "nat"
  protocol              = "ANY"
  internal_service_port = 0
  external_service_port = 0
}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "whole_range" {
  nat_gateway_id              = "nat"
  protocol                    = "tcp"
  internal_service_port_range = "1-65535"
  external_service_port_range = "1-65535"
}

resource "huaweicloud_nat_dnat_rule" "web" {
  nat_gateway_id        = "nat"
  protocol              = "tcp"
  internal_service_port = 443
  external_service_port = 443
}

# expect: unknown
resource "huaweicloud_nat_dnat_rule" "undecided" {
  nat_gateway_id        = "nat"
  protocol              = var.protocol
  internal_service_port = 443
  external_service_port = 443
}
