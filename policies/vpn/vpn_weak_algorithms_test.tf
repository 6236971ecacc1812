variable "algorithm" {}

resource "huaweicloud_vpn_connection" "omitted" {
  name = "omitted"
}

resource "huaweicloud_vpn_connection" "first_phase" {
  name = "first-phase"
  ikepolicy {
    encryption_algorithm     = "3des" # expect: fail
    authentication_algorithm = "md5"  # expect: fail
  }
}

# expect: fail
resource "huaweicloud_vpn_connection" "second_phase" {
  name = "second-phase"
  ipsecpolicy {
    authentication_algorithm = "sha1"
  }
}

resource "huaweicloud_vpn_connection" "strong" {
  name = "strong"
  ikepolicy {
    encryption_algorithm     = "aes-256-gcm-16"
    authentication_algorithm = "sha2-512"
  }
}

# expect: unknown
resource "huaweicloud_vpn_connection" "undecided" {
  name = "undecided"
  ipsecpolicy {
    encryption_algorithm = var.algorithm
  }
}

# expect: fail
resource "huaweicloud_vpnaas_ipsec_policy" "omitted" {}

resource "huaweicloud_vpnaas_ike_policy" "strong" {
  auth_algorithm = "sha2-256"
}

# expect: fail
resource "huaweicloud_vpnaas_ike_policy" "misspelt" {
  auth_algorithm = "sha256"
}

# expect: fail
resource "huaweicloud_vpnaas_ipsec_policy" "upper_case" {
  auth_algorithm = "SHA2-256"
}
