# expect: fail
resource "huaweicloud_taurusdb_account" "omitted" {}

# expect: fail
resource "huaweicloud_taurusdb_account" "everyone" {
  host = "%"
}

resource "huaweicloud_taurusdb_account" "subnet" {
  host = "10.0.1.%"
}

# expect: fail
resource "huaweicloud_taurusdb_account" "empty" {
  host = ""
}
