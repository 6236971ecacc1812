variable "request_protocol" {}

# expect: fail
resource "huaweicloud_apig_api" "http" {
  request_protocol = "HTTP"
}

# expect: fail
resource "huaweicloud_apig_api" "both" {
  request_protocol = "BOTH"
}

resource "huaweicloud_apig_api" "https" {
  request_protocol = "HTTPS"
}

resource "huaweicloud_apig_api" "grpcs" {
  request_protocol = "GRPCS"
}

# expect: unknown
resource "huaweicloud_apig_api" "undecided" {
  request_protocol = var.request_protocol
}

# expect: fail
resource "huaweicloud_api_gateway_api" "shared" {
  request_protocol = "HTTP"
}
