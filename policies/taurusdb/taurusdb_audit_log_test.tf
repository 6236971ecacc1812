variable "enabled" {}

# expect: fail
resource "huaweicloud_taurusdb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_taurusdb_instance" "off" {
  audit_log_enabled = false
}

resource "huaweicloud_taurusdb_instance" "on" {
  audit_log_enabled = true
}

# expect: unknown
resource "huaweicloud_taurusdb_instance" "undecided" {
  audit_log_enabled = var.enabled
}

# expect: fail
resource "huaweicloud_gaussdb_mysql_instance" "old_name" {
  name = "old-name"
}
