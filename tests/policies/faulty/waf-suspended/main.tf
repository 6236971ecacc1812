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

resource "huaweicloud_waf_domain" "shop" {
  domain           = "shop.example.com"
  certificate_id   = "5d19f0c37ab84e02b6c1a48e92d7f310"
  certificate_name = "shop"
  tls              = "TLS v1.2"
  cipher           = "cipher_2"
  protect_status   = 0
  server {
    client_protocol = "HTTPS"
    server_protocol = "HTTPS"
    address         = "origin.example.com"
    port            = 443
    type            = "ipv4"
  }
}
