variable "protocol" {}

# expect: fail
resource "huaweicloud_smn_subscription" "http" {
  protocol = "http"
}

resource "huaweicloud_smn_subscription" "https" {
  protocol = "https"
}

resource "huaweicloud_smn_subscription" "email" {
  protocol = "email"
}

# expect: unknown
resource "huaweicloud_smn_subscription" "undecided" {
  protocol = var.protocol
}
