# parameter: min_rds_versions = { MySQL = "8.0", PostgreSQL = "13", SQLServer = "2017" }

variable "engine_version" {}

# expect: fail
resource "huaweicloud_rds_instance" "old" {
  db {
    type    = "mysql"
    version = "5.7"
  }
}

resource "huaweicloud_rds_instance" "current" {
  db {
    type    = "MySQL"
    version = "8.0"
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "one_digit" {
  db {
    type    = "PostgreSQL"
    version = "9.6"
  }
}

resource "huaweicloud_rds_instance" "later" {
  db {
    type    = "PostgreSQL"
    version = "16"
  }
}

# expect: fail
resource "huaweicloud_rds_instance" "old_edition" {
  db {
    type    = "SQLServer"
    version = "2008_R2_EE"
  }
}

resource "huaweicloud_rds_instance" "edition" {
  db {
    type    = "SQLServer"
    version = "2017_SE"
  }
}

resource "huaweicloud_rds_instance" "no_minimum" {
  db {
    type    = "MariaDB"
    version = "10.5"
  }
}

# expect: unknown
resource "huaweicloud_rds_instance" "undecided" {
  db {
    type    = "MySQL"
    version = var.engine_version
  }
}
