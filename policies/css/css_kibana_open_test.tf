variable "offices" {}

resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_css_cluster" "listed" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = "203.0.113.0/24"
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "unlisted" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = false
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "anywhere" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = "203.0.113.7, 0.0.0.0/0"
  }
}

# expect: unknown
resource "huaweicloud_css_cluster" "undecided" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = var.offices
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "no_list" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "empty_list" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = ""
  }
}

resource "huaweicloud_vpc_eip" "office" {}

resource "huaweicloud_css_cluster" "own_address" {
  kibana_public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = "${huaweicloud_vpc_eip.office.address}/32"
  }
}
