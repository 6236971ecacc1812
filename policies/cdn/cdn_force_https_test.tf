variable "enabled" {}

# expect: fail
resource "huaweicloud_cdn_domain" "omitted" {
  name = "omitted"
}

resource "huaweicloud_cdn_domain" "redirected" {
  configs {
    force_redirect {
      enabled = true
      type    = "https"
    }
  }
}

# expect: fail
resource "huaweicloud_cdn_domain" "disabled" {
  configs {
    force_redirect {
      enabled = false
      type    = "https"
    }
  }
}

# expect: fail
resource "huaweicloud_cdn_domain" "to_http" {
  configs {
    force_redirect {
      enabled = true
      type    = "http"
    }
  }
}

resource "huaweicloud_cdn_domain" "associated" {
  name = "associated.example.com"
}

resource "huaweicloud_cdn_certificate_associate_domains" "associated" {
  domain_names         = "associated.example.com"
  https_switch         = 1
  force_redirect_https = 1
}

resource "huaweicloud_cdn_domain" "configured" {
  name = "configured.example.com"
}

resource "huaweicloud_cdn_certificate_associate_domains" "configured" {
  domain_names = "configured.example.com"
  https_switch = 1
  force_redirect_config {
    switch        = 1
    redirect_type = "https"
  }
}

# expect: unknown
resource "huaweicloud_cdn_domain" "undecided" {
  configs {
    force_redirect {
      enabled = var.enabled
      type    = "https"
    }
  }
}
