# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_instance" "mariadb" {
  db {
    type    = "MariaDB"
    version = "10.5"
  }
}

resource "huaweicloud_rds_instance" "delivered" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_lts_config" "delivered" {
  instance_id = huaweicloud_rds_instance.delivered.id
  log_type    = "error_log"
}

resource "huaweicloud_rds_instance" "old_name" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_lts_log" "old_name" {
  instance_id = huaweicloud_rds_instance.old_name.id
  log_type    = "error_log"
}

# expect: fail
resource "huaweicloud_rds_instance" "other_log" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

resource "huaweicloud_rds_lts_config" "other_log" {
  instance_id = huaweicloud_rds_instance.other_log.id
  log_type    = "slow_log"
}
