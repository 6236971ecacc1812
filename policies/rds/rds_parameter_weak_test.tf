# expect: fail
resource "huaweicloud_rds_instance" "plain" {
  parameters {
    name  = "require_secure_transport"
    value = "OFF"
  }
}

resource "huaweicloud_rds_instance" "secure" {
  parameters {
    name  = "require_secure_transport"
    value = "ON"
  }
}

# expect: fail
resource "huaweicloud_rds_parametergroup" "md5" {
  values = { password_encryption = "md5" }
}

resource "huaweicloud_rds_parametergroup" "tuned" {
  values = { max_connections = "10" }
}
