# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "no_ports" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "udp"
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "whole_range" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 1
  port_range_max    = 65535
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "pieces" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "1-1024,1025-65535"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "web" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "443"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "icmp" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "icmp"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "private" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  remote_ip_prefix  = "10.0.0.0/8"
}

resource "huaweicloud_compute_secgroup_v2" "inline" {
  name        = "legacy"
  description = "legacy"
  rule {
    from_port   = 1
    to_port     = 65535
    ip_protocol = "tcp"
    cidr        = "0.0.0.0/0" # expect: fail
  }
  rule {
    from_port   = -1
    to_port     = -1
    ip_protocol = "icmp"
    cidr        = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "half" {
  direction        = "ingress"
  remote_ip_prefix = "0.0.0.0/1"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "global_ipv6" {
  direction        = "ingress"
  ethertype        = "IPv6"
  remote_ip_prefix = "2000::/3"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "public_eight" {
  direction        = "ingress"
  remote_ip_prefix = "47.0.0.0/8"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "beyond_private" {
  direction        = "ingress"
  remote_ip_prefix = "10.0.0.0/7"
}

resource "huaweicloud_networking_secgroup_rule" "private_eight" {
  direction        = "ingress"
  remote_ip_prefix = "10.0.0.0/8"
}

resource "huaweicloud_networking_secgroup_rule" "private_ipv6" {
  direction        = "ingress"
  ethertype        = "IPv6"
  remote_ip_prefix = "fd00::/8"
}

# expect: fail
resource "huaweicloud_iec_security_group_rule" "edge" {
  direction        = "ingress"
  protocol         = "tcp"
  remote_ip_prefix = "0.0.0.0/0"
}
