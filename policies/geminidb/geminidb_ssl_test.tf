variable "enabled" {}

variable "ssl" {}

# expect: fail
resource "huaweicloud_gaussdb_cassandra_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_gaussdb_cassandra_instance" "off" {
  ssl = false
}

resource "huaweicloud_gaussdb_cassandra_instance" "on" {
  ssl = true
}

# expect: unknown
resource "huaweicloud_gaussdb_cassandra_instance" "undecided" {
  ssl = var.enabled
}

# expect: fail
resource "huaweicloud_gaussdb_influx_instance" "off" {
  ssl = false
}

# expect: fail
resource "huaweicloud_gaussdb_mongo_instance" "off" {
  ssl = false
}

# expect: fail
resource "huaweicloud_gaussdb_redis_instance" "off" {
  ssl = false
}

# expect: fail
resource "huaweicloud_geminidb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_geminidb_instance" "off" {
  ssl_option = "off"
}

resource "huaweicloud_geminidb_instance" "on" {
  ssl_option = "on"
}

# expect: unknown
resource "huaweicloud_geminidb_instance" "undecided" {
  ssl_option = var.ssl
}
