variable "protocol" {}

# expect: fail
resource "huaweicloud_waf_domain" "http" {
  server {
    client_protocol = "HTTP"
    address         = "192.0.2.10"
  }
}

# expect: fail
resource "huaweicloud_waf_dedicated_domain" "http" {
  server {
    client_protocol = "HTTP"
    address         = "192.0.2.10"
  }
}

resource "huaweicloud_waf_domain" "both" {
  server {
    client_protocol = "HTTP"
    address         = "192.0.2.10"
  }
  server {
    client_protocol = "HTTPS"
    address         = "192.0.2.10"
  }
}

# expect: unknown
resource "huaweicloud_waf_domain" "undecided" {
  server {
    client_protocol = var.protocol
    address         = "192.0.2.10"
  }
}
