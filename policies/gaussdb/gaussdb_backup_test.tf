variable "days" {}

resource "huaweicloud_gaussdb_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "off" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 0
  }
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 6
  }
}

resource "huaweicloud_gaussdb_instance" "week" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 7
  }
}

# expect: unknown
resource "huaweicloud_gaussdb_instance" "undecided" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = var.days
  }
}

# expect: fail
resource "huaweicloud_gaussdb_opengauss_instance" "old_name" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 1
  }
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "no_days" {
  backup_strategy {
    start_time = "02:00-03:00"
  }
}
