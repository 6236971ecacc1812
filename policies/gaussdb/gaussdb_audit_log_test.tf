# expect: fail
resource "huaweicloud_gaussdb_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_gaussdb_opengauss_instance" "audited" {
  name = "audited"
}

resource "huaweicloud_gaussdb_instance_lts_log_associate" "audited" {
  instance_id = huaweicloud_gaussdb_opengauss_instance.audited.id
  log_type    = "audit_log"
}
