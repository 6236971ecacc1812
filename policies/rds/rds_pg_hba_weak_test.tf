variable "clients" {}

resource "huaweicloud_rds_pg_hba" "strong" {
  host_based_authentications {
    type    = "hostssl"
    address = "10.0.1.0/24"
    method  = "scram-sha-256"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "anywhere" {
  host_based_authentications {
    type    = "hostssl"
    address = "0.0.0.0/0"
    method  = "scram-sha-256"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "anywhere_ipv6" {
  host_based_authentications {
    type    = "hostssl"
    address = "::/0"
    method  = "scram-sha-256"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "empty_mask" {
  host_based_authentications {
    type    = "hostssl"
    address = "0.0.0.0"
    method  = "scram-sha-256"
    mask    = "0.0.0.0"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "no_ssl" {
  host_based_authentications {
    type    = "hostnossl"
    address = "10.0.1.0/24"
    method  = "scram-sha-256"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "md5" {
  host_based_authentications {
    type    = "hostssl"
    address = "10.0.1.0/24"
    method  = "md5"
  }
}

resource "huaweicloud_rds_pg_hba" "rejection" {
  host_based_authentications {
    type    = "hostnossl"
    address = "0.0.0.0/0"
    method  = "reject"
  }
}

# expect: unknown
resource "huaweicloud_rds_pg_hba" "undecided" {
  host_based_authentications {
    type    = "hostssl"
    address = var.clients
    method  = "scram-sha-256"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "wide_mask" {
  host_based_authentications {
    type    = "hostssl"
    address = "128.0.0.0"
    method  = "scram-sha-256"
    mask    = "128.0.0.0"
  }
}

# expect: fail
resource "huaweicloud_rds_pg_hba" "empty_ipv6_mask" {
  host_based_authentications {
    type    = "hostssl"
    address = "::"
    method  = "scram-sha-256"
    mask    = "::"
  }
}

resource "huaweicloud_rds_pg_hba" "private_mask" {
  host_based_authentications {
    type    = "hostssl"
    address = "10.0.0.0"
    method  = "scram-sha-256"
    mask    = "255.0.0.0"
  }
}

resource "huaweicloud_rds_pg_hba" "narrow_mask" {
  host_based_authentications {
    type    = "hostssl"
    address = "203.0.113.0"
    method  = "scram-sha-256"
    mask    = "255.255.255.0"
  }
}
