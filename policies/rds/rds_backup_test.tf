variable "days" {}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_rds_instance" "no_days" {
  backup_strategy {
    start_time = "02:00-03:00"
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "off" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 0
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 6
  }
}

resource "huaweicloud_rds_instance" "week" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 7
  }
}

# expect: unknown
resource "huaweicloud_rds_instance" "undecided" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = var.days
  }
}
