variable "origin" {}

variable "ports" {}

variable "action" {}

resource "huaweicloud_networking_secgroup" "bastion" {
  name = "bastion"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "listed" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "80, 22"
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "range" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "6"
  port_range_min    = 20
  port_range_max    = "25"
  remote_ip_prefix  = "::/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "empty_remote" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = ""
}

resource "huaweicloud_networking_secgroup_rule" "similar_digits" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "2200-2222"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "office" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = "203.0.113.0/24"
}

resource "huaweicloud_networking_secgroup_rule" "group" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_group_id   = huaweicloud_networking_secgroup.bastion.id
}

resource "huaweicloud_networking_secgroup_rule" "denial" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = "0.0.0.0/0"
  action            = "deny"
}

resource "huaweicloud_networking_secgroup_rule" "icmp" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "icmp"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "udp" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "udp"
  ports             = "22"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "egress" {
  security_group_id = "sg"
  direction         = "egress"
  ethertype         = "IPv4"
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: unknown
resource "huaweicloud_networking_secgroup_rule" "undecided_source" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = var.origin
}

# expect: unknown
resource "huaweicloud_networking_secgroup_rule" "undecided_ports" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = var.ports
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: unknown
resource "huaweicloud_networking_secgroup_rule" "undecided_action" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  action            = var.action
}

resource "huaweicloud_networking_secgroup_rule" "egress_with_unknown" {
  security_group_id = "sg"
  direction         = "egress"
  ethertype         = "IPv4"
  remote_ip_prefix  = var.origin
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule_v2" "old_name" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "22"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_compute_secgroup_v2" "inline" {
  name        = "legacy"
  description = "legacy"
  rule {
    from_port   = 22
    to_port     = 22
    ip_protocol = "tcp"
    cidr        = "0.0.0.0/0" # expect: fail
  }
}

# expect: fail
resource "huaweicloud_iec_security_group_rule" "edge" {
  direction        = "ingress"
  protocol         = "tcp"
  port_range_min   = 22
  port_range_max   = 22
  remote_ip_prefix = "128.0.0.0/1"
}

resource "huaweicloud_iec_security_group_rule" "edge_office" {
  direction        = "ingress"
  protocol         = "tcp"
  port_range_min   = 22
  port_range_max   = 22
  remote_ip_prefix = "203.0.113.0/24"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "capital" {
  direction = "Ingress"
  protocol  = "tcp"
  ports     = "22"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "leading_zero" {
  direction        = "ingress"
  protocol         = "06"
  ports            = "22"
  remote_ip_prefix = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_iec_security_group_rule" "edge_empty_remote" {
  direction        = "ingress"
  protocol         = "tcp"
  port_range_min   = 22
  port_range_max   = 22
  remote_ip_prefix = ""
}
