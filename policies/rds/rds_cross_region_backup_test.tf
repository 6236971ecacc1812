# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_rds_instance" "covered" {
  name = "covered"
}

resource "huaweicloud_rds_cross_region_backup_strategy" "covered" {
  instance_id = huaweicloud_rds_instance.covered.id
  keep_days   = 7
}
