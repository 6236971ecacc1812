variable "days" {}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_instance" "sql_server" {
  db {
    type    = "SQLServer"
    version = "2019_SE"
  }
}

resource "huaweicloud_rds_instance" "audited" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_sql_audit" "long" {
  instance_id = huaweicloud_rds_instance.audited.id
  keep_days   = 180
}

# expect: fail
resource "huaweicloud_rds_sql_audit" "short" {
  instance_id = "managed-elsewhere"
  keep_days   = 30
}

# expect: unknown
resource "huaweicloud_rds_sql_audit" "undecided" {
  instance_id = "managed-elsewhere"
  keep_days   = var.days
}
