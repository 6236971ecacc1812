variable "port" {}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "disguised" {
  nat_gateway_id        = "nat"
  protocol              = "tcp"
  internal_service_port = 22
  external_service_port = 50022
}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "database" {
  nat_gateway_id        = "nat"
  protocol              = "tcp"
  internal_service_port = "3306"
  external_service_port = 3306
}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "range" {
  nat_gateway_id              = "nat"
  protocol                    = "tcp"
  internal_service_port_range = "3380-3390"
  external_service_port_range = "8380-8390"
}

resource "huaweicloud_nat_dnat_rule" "web" {
  nat_gateway_id        = "nat"
  protocol              = "tcp"
  internal_service_port = 8080
  external_service_port = 22
}

resource "huaweicloud_nat_dnat_rule" "similar_digits" {
  nat_gateway_id              = "nat"
  protocol                    = "tcp"
  internal_service_port_range = "2200-2222"
  external_service_port_range = "2200-2222"
}

# expect: unknown
resource "huaweicloud_nat_dnat_rule" "undecided" {
  nat_gateway_id        = "nat"
  protocol              = "tcp"
  internal_service_port = var.port
  external_service_port = 443
}

# expect: fail
resource "huaweicloud_nat_dnat_rule" "telnet" {
  internal_service_port = 23
}
