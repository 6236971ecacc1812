variable "range" {}

# expect: fail
resource "huaweicloud_identity_acl" "prefix" {
  type = "console"
  ip_cidrs {
    cidr = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_identity_acl" "range" {
  type = "console"
  ip_ranges {
    range = "0.0.0.0-255.255.255.255"
  }
}

# expect: fail
resource "huaweicloud_identity_acl" "ipv6" {
  type = "console"
  ipv6_ranges {
    range = "::-FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF:FFFF"
  }
}

resource "huaweicloud_identity_acl" "office" {
  type = "console"
  ip_cidrs {
    cidr = "203.0.113.0/24"
  }
}

# expect: unknown
resource "huaweicloud_identity_acl" "undecided" {
  type = "console"
  ip_cidrs {
    cidr = var.range
  }
}

# expect: fail
resource "huaweicloud_identityv5_login_policy" "nearly" {
  allow_ip_ranges {
    ip_range = "1.0.0.0-223.255.255.255"
  }
}

resource "huaweicloud_identityv5_login_policy" "office" {
  allow_ip_ranges {
    ip_range = "9.255.255.0-10.0.0.255"
  }
}
