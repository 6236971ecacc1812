variable "mode" {}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dms_rocketmq_instance" "on" {
  ssl_enable = true
}

resource "huaweicloud_dms_rocketmq_instance" "required" {
  tls_mode = "SSL"
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "permissive" {
  tls_mode = "PERMISSIVE"
}

# expect: fail
resource "huaweicloud_dms_rocketmq_instance" "plaintext" {
  tls_mode = "PLAINTEXT"
}

# expect: unknown
resource "huaweicloud_dms_rocketmq_instance" "undecided" {
  tls_mode = var.mode
}
