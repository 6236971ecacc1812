variable "enabled" {}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "lower_case" {
  ssl_enable = false
  db {
    type    = "mysql"
    version = "8.0"
  }
}

resource "huaweicloud_rds_instance" "on" {
  ssl_enable = true
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_instance" "postgresql" {
  db {
    type    = "PostgreSQL"
    version = "16"
  }
}

# expect: unknown
resource "huaweicloud_rds_instance" "undecided" {
  ssl_enable = var.enabled
  db {
    type    = "MySQL"
    version = "8.0"
  }
}
