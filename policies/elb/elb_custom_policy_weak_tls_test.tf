variable "protocols" {}

# expect: fail
resource "huaweicloud_elb_security_policy" "oldest" {
  protocols = ["TLSv1"]
  ciphers   = ["ECDHE-RSA-AES256-GCM-SHA384"]
}

# expect: fail
resource "huaweicloud_elb_security_policy" "mixed" {
  protocols = ["TLSv1.1", "TLSv1.2"]
  ciphers   = ["ECDHE-RSA-AES256-GCM-SHA384"]
}

resource "huaweicloud_elb_security_policy" "modern" {
  protocols = ["TLSv1.2", "TLSv1.3"]
  ciphers   = ["ECDHE-RSA-AES256-GCM-SHA384"]
}

# expect: unknown
resource "huaweicloud_elb_security_policy" "undecided" {
  protocols = var.protocols
  ciphers   = ["ECDHE-RSA-AES256-GCM-SHA384"]
}
