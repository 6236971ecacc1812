# expect: fail
resource "huaweicloud_dds_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dds_instance" "covered" {
  name = "covered"
}

resource "huaweicloud_dds_audit_log_policy" "covered" {
  instance_id = huaweicloud_dds_instance.covered.id
  keep_days   = 180
}
