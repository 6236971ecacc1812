# expect: fail
resource "huaweicloud_networking_secgroup_rule" "open" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "2375"
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}

resource "huaweicloud_networking_secgroup_rule" "web" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "80,443"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "private" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "2375"
  remote_ip_prefix  = "10.0.0.0/8"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "snmp" {
  direction        = "ingress"
  protocol         = "udp"
  ports            = "161"
  remote_ip_prefix = "0.0.0.0/0"
}
