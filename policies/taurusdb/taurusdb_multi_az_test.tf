variable "availability_zone_mode" {}

# expect: fail
resource "huaweicloud_taurusdb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_taurusdb_instance" "single" {
  availability_zone_mode = "single"
}

resource "huaweicloud_taurusdb_instance" "multi" {
  availability_zone_mode = "multi"
}

# expect: unknown
resource "huaweicloud_taurusdb_instance" "undecided" {
  availability_zone_mode = var.availability_zone_mode
}
