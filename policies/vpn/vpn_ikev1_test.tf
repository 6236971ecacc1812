variable "ike" {}

resource "huaweicloud_vpn_connection" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_vpn_connection" "old" {
  name = "old"
  ikepolicy {
    ike_version = "v1"
  }
}

# expect: fail
resource "huaweicloud_vpn_connection" "aggressive" {
  name = "aggressive"
  ikepolicy {
    ike_version             = "v1"
    phase1_negotiation_mode = "aggressive"
  }
}

resource "huaweicloud_vpn_connection" "current" {
  name = "current"
  ikepolicy {
    ike_version = "v2"
  }
}

# expect: unknown
resource "huaweicloud_vpn_connection" "undecided" {
  name = "undecided"
  ikepolicy {
    ike_version = var.ike
  }
}

# expect: fail
resource "huaweicloud_vpnaas_ike_policy" "omitted" {}

resource "huaweicloud_vpnaas_ike_policy" "current" {
  ike_version = "v2"
}
