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

resource "huaweicloud_rds_instance" "primary" {
  ssl_enable = true
  db {
    type = "MySQL"
  }
}

# expect: fail
resource "huaweicloud_rds_read_replica_instance" "of_primary" {
  primary_instance_id = huaweicloud_rds_instance.primary.id
}

# expect: fail
resource "huaweicloud_rds_read_replica_instance" "by_flavor" {
  flavor = "rds.mysql.n1.large.2.rr"
}

resource "huaweicloud_rds_read_replica_instance" "secure" {
  flavor     = "rds.mysql.n1.large.2.rr"
  ssl_enable = true
}

resource "huaweicloud_rds_read_replica_instance" "postgresql" {
  flavor = "rds.pg.n1.large.2.rr"
}
