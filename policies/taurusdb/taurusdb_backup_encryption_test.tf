variable "status" {}

# expect: fail
resource "huaweicloud_taurusdb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_taurusdb_instance" "off" {
  encryption_status = "OFF"
}

resource "huaweicloud_taurusdb_instance" "on" {
  encryption_status = "ON"
}

# expect: unknown
resource "huaweicloud_taurusdb_instance" "undecided" {
  encryption_status = var.status
}
