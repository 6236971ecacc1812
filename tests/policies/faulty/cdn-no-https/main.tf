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
    origin_protocol = "https"
    https_settings {
      https_enabled = false
    }
  }
}
