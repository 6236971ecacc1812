variable "group_id" {}

variable "origin" {}

# expect: fail
resource "huaweicloud_vpc_network_acl" "listed" {
  name = "listed"
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "tcp"
    source_ip_address = "0.0.0.0/0"
    destination_port  = "80,3380-3390"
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

# expect: fail
resource "huaweicloud_vpc_network_acl" "numbered" {
  name = "numbered"
  ingress_rules {
    action            = "allow"
    ip_version        = 6
    protocol          = "6"
    source_ip_address = "::/0"
    destination_port  = "22"
  }
}

resource "huaweicloud_vpc_network_acl" "shadowed" {
  name = "shadowed"
  ingress_rules {
    action            = "deny"
    ip_version        = 4
    protocol          = "tcp"
    source_ip_address = "0.0.0.0/0"
    destination_port  = "22,3389"
  }
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "any"
    source_ip_address = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "half_shadowed" {
  name = "half-shadowed"
  ingress_rules {
    action           = "deny"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "22"
  }
  ingress_rules {
    action     = "allow"
    ip_version = 4
    protocol   = "tcp"
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "denied_too_late" {
  name = "denied-too-late"
  ingress_rules {
    action           = "allow"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "22"
  }
  ingress_rules {
    action     = "deny"
    ip_version = 4
    protocol   = "any"
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "other_family_denied" {
  name = "other-family-denied"
  ingress_rules {
    action     = "deny"
    ip_version = 6
    protocol   = "any"
  }
  ingress_rules {
    action           = "allow"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "22"
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "one_host_denied" {
  name = "one-host-denied"
  ingress_rules {
    action                 = "deny"
    ip_version             = 4
    protocol               = "any"
    destination_ip_address = "10.0.0.5/32"
  }
  ingress_rules {
    action           = "allow"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "22"
  }
}

resource "huaweicloud_vpc_network_acl" "harmless" {
  name = "harmless"
  ingress_rules {
    action           = "allow"
    ip_version       = 4
    protocol         = "tcp"
    destination_port = "2200-2222"
  }
  ingress_rules {
    action     = "allow"
    ip_version = 4
    protocol   = "icmp"
  }
  ingress_rules {
    action            = "allow"
    ip_version        = 4
    protocol          = "tcp"
    source_ip_address = "203.0.113.0/24"
  }
  ingress_rules {
    action                     = "allow"
    ip_version                 = 4
    protocol                   = "tcp"
    source_ip_address_group_id = var.group_id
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
    protocol          = "tcp"
    source_ip_address = var.origin
    destination_port  = "22"
  }
}

# expect: fail
resource "huaweicloud_network_acl_rule" "inbound" {
  action           = "allow"
  protocol         = "tcp"
  destination_port = "20:25"
}

resource "huaweicloud_network_acl_rule" "outbound" {
  action   = "allow"
  protocol = "any"
}

resource "huaweicloud_network_acl_rule" "disabled" {
  action   = "allow"
  protocol = "any"
  enabled  = false
}

resource "huaweicloud_network_acl" "legacy" {
  name           = "legacy"
  inbound_rules  = [huaweicloud_network_acl_rule.inbound.id, huaweicloud_network_acl_rule.disabled.id]
  outbound_rules = [huaweicloud_network_acl_rule.outbound.id]
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "wide" {
  ingress_rules {
    action            = "deny"
    protocol          = "tcp"
    ip_version        = 4
    source_ip_address = "0.0.0.0/1"
  }
  ingress_rules {
    action            = "allow"
    protocol          = "tcp"
    ip_version        = 4
    source_ip_address = "128.0.0.0/1"
  }
}

# expect: fail
resource "huaweicloud_fw_rule_v2" "oldest" {
  action           = "allow"
  protocol         = "tcp"
  destination_port = "22"
}

# expect: fail
resource "huaweicloud_iec_network_acl_rule" "edge" {
  direction = "ingress"
}

resource "huaweicloud_iec_network_acl_rule" "edge_outbound" {
  direction = "egress"
}

# expect: fail
resource "huaweicloud_network_acl_rule" "capital" {
  action   = "Allow"
  protocol = "tcp"
}
