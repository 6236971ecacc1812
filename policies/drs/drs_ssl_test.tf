variable "enabled" {}

# expect: fail
resource "huaweicloud_drs_job" "omitted" {
  source_db {
    engine_type = "mysql"
  }
  destination_db {
    engine_type = "mysql"
  }
}

# expect: fail
resource "huaweicloud_drs_job" "one_side" {
  source_db {
    engine_type = "mysql"
    ssl_enabled = true
  }
  destination_db {
    engine_type = "mysql"
  }
}

resource "huaweicloud_drs_job" "both" {
  source_db {
    engine_type = "mysql"
    ssl_enabled = true
  }
  destination_db {
    engine_type = "mysql"
    ssl_enabled = true
  }
}

resource "huaweicloud_drs_job" "to_kafka" {
  source_db {
    engine_type = "mysql"
    ssl_enabled = true
  }
  destination_db {
    engine_type = "kafka"
  }
}

# expect: unknown
resource "huaweicloud_drs_job" "undecided" {
  source_db {
    engine_type = "mysql"
    ssl_enabled = var.enabled
  }
}

# expect: fail
resource "huaweicloud_drs_job_v5" "plain" {
  source_endpoint {
    db_type = "mysql"
  }
}

resource "huaweicloud_drs_job_v5" "secure" {
  source_endpoint {
    ssl {
      ssl_link = true
    }
  }
}
