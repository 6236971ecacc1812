variable "tls" {}

resource "huaweicloud_waf_domain" "omitted" {
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}

# expect: fail
resource "huaweicloud_waf_domain" "old" {
  tls = "TLS v1.0"
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}

# expect: fail
resource "huaweicloud_waf_dedicated_domain" "old" {
  tls = "TLS v1.1"
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}

resource "huaweicloud_waf_domain" "modern" {
  tls = "TLS v1.2"
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}

resource "huaweicloud_waf_domain" "no_https" {
  tls = "TLS v1.0"
  server {
    client_protocol = "HTTP"
    address         = "192.0.2.10"
  }
}

# expect: unknown
resource "huaweicloud_waf_domain" "undecided" {
  tls = var.tls
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}
