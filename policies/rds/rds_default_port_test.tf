variable "port" {}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "explicit" {
  db {
    type    = "PostgreSQL"
    version = "16"
    port    = 5432
  }
}

resource "huaweicloud_rds_instance" "moved" {
  db {
    type    = "MySQL"
    version = "8.0"
    port    = 13306
  }
}

# expect: unknown
resource "huaweicloud_rds_instance" "undecided" {
  db {
    type    = "MySQL"
    version = "8.0"
    port    = var.port
  }
}
