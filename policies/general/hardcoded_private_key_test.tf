variable "certificate" {}

variable "given" {}

variable "not_given" {}

variable "defaulted" {
  default = "-----BEGIN PRIVATE KEY-----\nexample\n-----END PRIVATE KEY-----"
}

# expect: fail
resource "huaweicloud_elb_certificate" "literal" {
  certificate = var.certificate
  private_key = "-----BEGIN PRIVATE KEY-----\nexample\n-----END PRIVATE KEY-----"
}

# expect: fail
resource "huaweicloud_lb_certificate_v2" "old_name" {
  certificate = var.certificate
  private_key = var.defaulted
}

resource "huaweicloud_cdn_domain" "nested" {
  name = "www.example.com"
  configs {
    https_settings {
      https_enabled = true
      private_key   = var.defaulted # expect: fail
    }
  }
}

resource "huaweicloud_elb_certificate" "authority" {
  type        = "client"
  certificate = var.certificate
}

resource "huaweicloud_kps_keypair" "given" {
  name        = "given"
  private_key = var.given
}

resource "huaweicloud_waf_certificate" "not_given" {
  certificate = var.certificate
  private_key = var.not_given
}

# expect: fail
resource "huaweicloud_ccm_certificate_import" "derived" {
  private_key = "dummy-key"
}
