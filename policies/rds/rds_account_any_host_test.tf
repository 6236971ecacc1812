variable "hosts" {}

resource "huaweicloud_rds_mysql_account" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_rds_mysql_account" "anywhere" {
  hosts = ["10.0.0.1", "%"]
}

# expect: fail
resource "huaweicloud_rds_account" "old_name" {
  hosts = ["%"]
}

resource "huaweicloud_rds_mysql_account" "subnet" {
  hosts = ["10.0.1.%"]
}

# expect: unknown
resource "huaweicloud_rds_mysql_account" "undecided" {
  hosts = var.hosts
}
