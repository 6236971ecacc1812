variable "ssl" {}

resource "huaweicloud_taurusdb_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_taurusdb_instance" "on" {
  ssl_option = "true"
}

# expect: fail
resource "huaweicloud_taurusdb_instance" "off" {
  ssl_option = "false"
}

# expect: fail
resource "huaweicloud_gaussdb_mysql_instance" "old_name_and_bool" {
  ssl_option = false
}

# expect: unknown
resource "huaweicloud_taurusdb_instance" "undecided" {
  ssl_option = var.ssl
}
