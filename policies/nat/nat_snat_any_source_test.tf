variable "subnet_id" {}

variable "range" {}

# expect: fail
resource "huaweicloud_nat_snat_rule" "anywhere" {
  nat_gateway_id = "nat"
  cidr           = "0.0.0.0/0"
}

resource "huaweicloud_nat_snat_rule" "range" {
  nat_gateway_id = "nat"
  cidr           = "10.0.1.0/24"
}

resource "huaweicloud_nat_snat_rule" "omitted" {
  nat_gateway_id = "nat"
  subnet_id      = var.subnet_id
}

# expect: unknown
resource "huaweicloud_nat_snat_rule" "undecided" {
  nat_gateway_id = "nat"
  cidr           = var.range
}
