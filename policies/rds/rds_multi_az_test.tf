variable "zones" {}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  availability_zone = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_rds_instance" "any_zone" {
  availability_zone = var.zones
}

# expect: fail
resource "huaweicloud_rds_instance" "same_zone" {
  ha_replication_mode = "async"
  availability_zone   = ["cn-north-4a", "cn-north-4a"]
}

resource "huaweicloud_rds_instance" "spread" {
  ha_replication_mode = "async"
  availability_zone   = ["cn-north-4a", "cn-north-4b"]
}

# expect: unknown
resource "huaweicloud_rds_instance" "undecided" {
  ha_replication_mode = "async"
  availability_zone   = var.zones
}
