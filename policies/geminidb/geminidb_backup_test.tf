variable "days" {}

resource "huaweicloud_geminidb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_geminidb_instance" "off" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 0
  }
}

# expect: fail
resource "huaweicloud_geminidb_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 6
  }
}

resource "huaweicloud_geminidb_instance" "week" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 7
  }
}

# expect: unknown
resource "huaweicloud_geminidb_instance" "undecided" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = var.days
  }
}

# expect: fail
resource "huaweicloud_gaussdb_cassandra_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 3
  }
}

# expect: fail
resource "huaweicloud_gaussdb_influx_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 3
  }
}

# expect: fail
resource "huaweicloud_gaussdb_mongo_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 3
  }
}

# expect: fail
resource "huaweicloud_gaussdb_redis_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 3
  }
}
