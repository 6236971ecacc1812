variable "enabled" {}

# expect: fail
resource "huaweicloud_apig_group_domain_associate" "omitted" {
  url_domain = "api.example.com"
}

resource "huaweicloud_apig_group_domain_associate" "redirected" {
  is_http_redirect_to_https = true
}

resource "huaweicloud_apig_group_domain_associate" "closed" {
  ingress_http_port = -1
}

# expect: fail
resource "huaweicloud_apig_group_domain_associate" "other_port" {
  ingress_http_port = 8080
}

# expect: unknown
resource "huaweicloud_apig_group_domain_associate" "undecided" {
  is_http_redirect_to_https = var.enabled
}
