variable "origin" {}

# expect: fail
resource "huaweicloud_vpc_network_acl" "anywhere" {
  name = "anywhere"
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "any"
    source_ip_address = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "omitted" {
  name = "omitted"
  ingress_rules {
    action     = "allow"
    ip_version = 4
    protocol   = "any"
  }
}

resource "huaweicloud_vpc_network_acl" "internal" {
  name = "internal"
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "any"
    source_ip_address = "10.0.0.0/8"
  }
}

resource "huaweicloud_vpc_network_acl" "web" {
  name = "web"
  ingress_rules {
    action           = "allow"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "443"
  }
  ingress_rules {
    action     = "deny"
    ip_version = 4
    protocol   = "any"
  }
  egress_rules {
    action     = "allow"
    ip_version = 4
    protocol   = "any"
  }
}

# expect: unknown
resource "huaweicloud_vpc_network_acl" "undecided" {
  name = "undecided"
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "any"
    source_ip_address = var.origin
  }
}

resource "huaweicloud_vpc_address_group" "world" {
  addresses = ["0.0.0.0/0"]
}

resource "huaweicloud_vpc_address_group" "office" {
  addresses = ["203.0.113.0/24"]
}

resource "huaweicloud_vpc_network_acl" "open_group" {
  ingress_rules { # expect: fail
    action                     = "allow"
    ip_version                 = 4
    protocol                   = "any"
    source_ip_address_group_id = huaweicloud_vpc_address_group.world.id
  }
}

resource "huaweicloud_vpc_network_acl" "narrow_group" {
  ingress_rules {
    action                     = "allow"
    ip_version                 = 4
    protocol                   = "any"
    source_ip_address_group_id = huaweicloud_vpc_address_group.office.id
  }
}
