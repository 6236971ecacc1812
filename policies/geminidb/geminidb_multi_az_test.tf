variable "zones" {}

# expect: fail
resource "huaweicloud_geminidb_instance" "single" {
  availability_zone = "cn-north-4a"
}

# expect: fail
resource "huaweicloud_geminidb_instance" "repeated" {
  availability_zone = "cn-north-4a, cn-north-4a,cn-north-4a"
}

resource "huaweicloud_geminidb_instance" "spread" {
  availability_zone = "cn-north-4a,cn-north-4b,cn-north-4c"
}

# expect: unknown
resource "huaweicloud_geminidb_instance" "undecided" {
  availability_zone = var.zones
}

resource "huaweicloud_geminidb_instance" "standby" {
  availability_zone = "cn-north-4a"
  availability_zone_detail {
    primary_availability_zone   = "cn-north-4a"
    secondary_availability_zone = "cn-north-4b"
  }
}

# expect: fail
resource "huaweicloud_gaussdb_redis_instance" "standby_beside" {
  availability_zone = "cn-north-4a"
  availability_zone_detail {
    primary_availability_zone   = "cn-north-4a"
    secondary_availability_zone = "cn-north-4a"
  }
}

# expect: fail
resource "huaweicloud_gaussdb_cassandra_instance" "single" {
  availability_zone = "cn-north-4a"
}
