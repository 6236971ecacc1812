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
