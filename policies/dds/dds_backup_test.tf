variable "days" {}

resource "huaweicloud_dds_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dds_instance" "off" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 0
  }
}

# expect: fail
resource "huaweicloud_dds_instance" "short" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 6
  }
}

resource "huaweicloud_dds_instance" "week" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = 7
  }
}

# expect: unknown
resource "huaweicloud_dds_instance" "undecided" {
  backup_strategy {
    start_time = "02:00-03:00"
    keep_days  = var.days
  }
}
