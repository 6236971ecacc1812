variable "group" {}

resource "huaweicloud_vpn_connection" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_vpn_connection" "first_phase" {
  name = "first-phase"
  ikepolicy {
    dh_group = "group2"
  }
}

# expect: fail
resource "huaweicloud_vpn_connection" "old_spelling" {
  name = "old-spelling"
  ikepolicy {
    pfs = "group5"
  }
}

# expect: fail
resource "huaweicloud_vpn_connection" "second_phase" {
  name = "second-phase"
  ipsecpolicy {
    pfs = "group1"
  }
}

resource "huaweicloud_vpn_connection" "similar_digits" {
  name = "similar-digits"
  ikepolicy {
    dh_group = "group15"
  }
  ipsecpolicy {
    pfs = "group21"
  }
}

# expect: unknown
resource "huaweicloud_vpn_connection" "undecided" {
  name = "undecided"
  ikepolicy {
    dh_group = var.group
  }
}

# expect: fail
resource "huaweicloud_vpnaas_ipsec_policy" "omitted" {}

resource "huaweicloud_vpnaas_ike_policy" "strong" {
  pfs = "group14"
}
