terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "huaweicloud_cdn_domain" "account" {
  name         = "account.example.com"
  type         = "wholeSite"
  service_area = "outside_mainland_china"
  sources {
    origin      = "origin.example.com"
    origin_type = "domain"
    active      = 1
  }
  configs {
    origin_protocol = "http"
    https_settings {
      https_enabled      = true
      certificate_name   = "account"
      certificate_source = 2
      scm_certificate_id = "scs1719204410332"
      tls_version        = "TLSv1.2,TLSv1.3"
    }
    force_redirect {
      enabled = true
      type    = "https"
    }
  }
}
