variable "addresses" {}

resource "huaweicloud_vpc_address_group" "everyone" {
  name      = "everyone"
  addresses = ["10.0.0.0/8", "0.0.0.0/0"]
}

resource "huaweicloud_vpc_address_group" "annotated" {
  name = "annotated"
  ip_extra_set {
    ip = "0.0.0.0-255.255.255.255"
  }
}

resource "huaweicloud_vpc_address_group" "office" {
  name      = "office"
  addresses = ["203.0.113.0/24"]
}

# expect: unknown
resource "huaweicloud_vpc_address_group" "undecided" {
  name      = "undecided"
  addresses = var.addresses
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "ssh" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.everyone.id
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "omitted" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  remote_address_group_id = huaweicloud_vpc_address_group.annotated.id
}

resource "huaweicloud_networking_secgroup_rule" "web" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  protocol                = "tcp"
  ports                   = "443"
  remote_address_group_id = huaweicloud_vpc_address_group.everyone.id
}

resource "huaweicloud_networking_secgroup_rule" "denial" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  action                  = "deny"
  remote_address_group_id = huaweicloud_vpc_address_group.everyone.id
}

resource "huaweicloud_networking_secgroup_rule" "egress" {
  security_group_id       = "sg"
  ethertype               = "IPv4"
  direction               = "egress"
  remote_address_group_id = huaweicloud_vpc_address_group.everyone.id
}

resource "huaweicloud_networking_secgroup_rule" "office" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.office.id
}

resource "huaweicloud_networking_secgroup_rule" "undecided" {
  security_group_id       = "sg"
  direction               = "ingress"
  ethertype               = "IPv4"
  protocol                = "tcp"
  ports                   = "3306"
  remote_address_group_id = huaweicloud_vpc_address_group.undecided.id
}

resource "huaweicloud_vpc_address_group" "one_whole_block" {
  addresses = ["1.0.0.0-1.255.255.255"]
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "one_whole_block" {
  direction               = "ingress"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.one_whole_block.id
}

resource "huaweicloud_vpc_address_group" "wide_ipv6" {
  addresses = ["2000::-3fff::ffff"]
}

# expect: fail
resource "huaweicloud_networking_secgroup_rule" "wide_ipv6" {
  direction               = "ingress"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.wide_ipv6.id
}

resource "huaweicloud_vpc_address_group" "private_block" {
  addresses = ["10.0.0.0-10.255.255.255"]
}

resource "huaweicloud_networking_secgroup_rule" "private_block" {
  direction               = "ingress"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.private_block.id
}

resource "huaweicloud_vpc_address_group" "across_an_edge" {
  addresses = ["1.255.255.0-2.0.0.9"]
}

resource "huaweicloud_networking_secgroup_rule" "across_an_edge" {
  direction               = "ingress"
  protocol                = "tcp"
  ports                   = "22"
  remote_address_group_id = huaweicloud_vpc_address_group.across_an_edge.id
}
