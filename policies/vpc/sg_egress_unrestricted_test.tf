variable "group_id" {}

variable "destination" {}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "anywhere" {
  security_group_id = "sg"
  direction         = "egress"
  ethertype         = "IPv6"
  remote_ip_prefix  = "::/0"
}

resource "huaweicloud_networking_secgroup_rule" "https" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
  protocol          = "tcp"
  ports             = "443"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "internal" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
  remote_ip_prefix  = "10.0.0.0/8"
}

resource "huaweicloud_networking_secgroup_rule" "group" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
  remote_group_id   = var.group_id
}

resource "huaweicloud_networking_secgroup_rule" "denial" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
  action            = "deny"
}

# expect: unknown
resource "huaweicloud_networking_secgroup_rule" "undecided" {
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = "egress"
  remote_ip_prefix  = var.destination
}

resource "huaweicloud_networking_secgroup_rule" "ingress" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}
