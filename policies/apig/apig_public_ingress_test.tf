variable "eip_id" {}

variable "size" {}

resource "huaweicloud_apig_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_apig_instance" "egress_only" {
  bandwidth_size         = 5
  ingress_bandwidth_size = 0
}

# expect: fail
resource "huaweicloud_apig_instance" "public" {
  ingress_bandwidth_size = 5
}

# expect: fail
resource "huaweicloud_apig_instance" "older_spelling" {
  eip_id = var.eip_id
}

# expect: unknown
resource "huaweicloud_apig_instance" "undecided" {
  ingress_bandwidth_size = var.size
}
