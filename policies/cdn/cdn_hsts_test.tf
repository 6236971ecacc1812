variable "enabled" {}

# expect: fail
resource "huaweicloud_cdn_domain" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cdn_domain" "off" {
  configs {
    hsts {
      enabled = false
    }
  }
}

resource "huaweicloud_cdn_domain" "on" {
  configs {
    hsts {
      enabled = true
      max_age = 31536000
    }
  }
}

# expect: unknown
resource "huaweicloud_cdn_domain" "undecided" {
  configs {
    hsts {
      enabled = var.enabled
    }
  }
}
