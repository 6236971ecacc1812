variable "protocol" {}

# expect: fail
resource "huaweicloud_cdn_domain" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cdn_domain" "http" {
  configs {
    origin_protocol = "http"
  }
}

resource "huaweicloud_cdn_domain" "https" {
  configs {
    origin_protocol = "https"
  }
}

# expect: fail
resource "huaweicloud_cdn_domain" "follow" {
  configs {
    origin_protocol = "follow"
  }
}

resource "huaweicloud_cdn_domain" "follow_redirected" {
  configs {
    origin_protocol = "follow"
    force_redirect {
      enabled = true
      type    = "https"
    }
  }
}

# expect: unknown
resource "huaweicloud_cdn_domain" "undecided" {
  configs {
    origin_protocol = var.protocol
  }
}
