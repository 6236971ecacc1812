variable "purpose" {}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "empty" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  description       = ""
}

resource "huaweicloud_networking_secgroup_rule" "described" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  description       = "HTTPS from the load balancer"
}

resource "huaweicloud_networking_secgroup_rule" "given" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  description       = var.purpose
}
