variable "protocol" {}

resource "huaweicloud_apig_api" "omitted" {
  web {
    path = "/orders"
  }
}

# expect: fail
resource "huaweicloud_apig_api" "http" {
  web {
    path             = "/orders"
    request_protocol = "HTTP"
  }
}

# expect: fail
resource "huaweicloud_apig_api" "one_policy" {
  web {
    path             = "/orders"
    request_protocol = "HTTPS"
  }
  web_policy {
    path             = "/orders"
    request_protocol = "HTTP"
  }
}

# expect: unknown
resource "huaweicloud_apig_api" "undecided" {
  web {
    path             = "/orders"
    request_protocol = var.protocol
  }
}

# expect: fail
resource "huaweicloud_api_gateway_api" "shared" {
  http_backend {
    protocol = "HTTP"
  }
}
