variable "min_ssl_version" {}

resource "huaweicloud_apig_group_domain_associate" "omitted" {}

# expect: fail
resource "huaweicloud_apig_group_domain_associate" "tlsv1_1" {
  min_ssl_version = "TLSv1.1"
}

resource "huaweicloud_apig_group_domain_associate" "tlsv1_2" {
  min_ssl_version = "TLSv1.2"
}

# expect: unknown
resource "huaweicloud_apig_group_domain_associate" "undecided" {
  min_ssl_version = var.min_ssl_version
}

# expect: fail
resource "huaweicloud_apig_group" "older_spelling" {
  url_domains {
    name            = "api.example.com"
    min_ssl_version = "TLSv1.1"
  }
}
