variable "enabled" {}

# expect: fail
resource "huaweicloud_cdn_domain" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cdn_domain" "off" {
  configs {
    https_settings {
      https_enabled = false
    }
  }
}

resource "huaweicloud_cdn_domain" "on" {
  configs {
    https_settings {
      https_enabled = true
    }
  }
}

resource "huaweicloud_cdn_domain" "associated" {
  name = "associated.example.com"
}

resource "huaweicloud_cdn_certificate_associate_domains" "associated" {
  domain_names = "associated.example.com"
  https_switch = 1
}

# expect: fail
resource "huaweicloud_cdn_domain" "withdrawn" {
  name = "withdrawn.example.com"
}

resource "huaweicloud_cdn_certificate_associate_domains" "withdrawn" {
  domain_names = "withdrawn.example.com"
  https_switch = 0
}

# expect: unknown
resource "huaweicloud_cdn_domain" "undecided" {
  configs {
    https_settings {
      https_enabled = var.enabled
    }
  }
}

resource "huaweicloud_cdn_domain" "overridden" {
  name = "overridden.example.com"
  configs {
    https_settings {
      https_enabled = true
    }
  }
}

# expect: fail
resource "huaweicloud_cdn_certificate_associate_domains" "overridden" {
  domain_names = "overridden.example.com"
  https_switch = 0
}
