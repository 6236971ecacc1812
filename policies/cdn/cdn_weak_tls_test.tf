variable "versions" {}

resource "huaweicloud_cdn_domain" "no_https" {
  name = "no-https"
}

# expect: fail
resource "huaweicloud_cdn_domain" "omitted" {
  configs {
    https_settings {
      https_enabled = true
    }
  }
}

# expect: fail
resource "huaweicloud_cdn_domain" "old" {
  configs {
    https_settings {
      https_enabled = true
      tls_version   = "TLSv1.1,TLSv1.2"
    }
  }
}

resource "huaweicloud_cdn_domain" "modern" {
  configs {
    https_settings {
      https_enabled = true
      tls_version   = "TLSv1.2,TLSv1.3"
    }
  }
}

# expect: unknown
resource "huaweicloud_cdn_domain" "undecided" {
  configs {
    https_settings {
      https_enabled = true
      tls_version   = var.versions
    }
  }
}
