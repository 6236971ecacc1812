# expect: fail
resource "huaweicloud_networking_secgroup_rule" "tcp" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "3000-4000"
  remote_ip_prefix  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "udp" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "17"
  ports             = "3389"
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
  ports             = "443"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_networking_secgroup_rule" "office" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "3389"
  remote_ip_prefix  = "203.0.113.0/24"
}
