# expect: fail
resource "huaweicloud_er_instance" "unlogged" {}

resource "huaweicloud_er_instance" "logged" {}

resource "huaweicloud_er_flow_log" "on" {
  instance_id = huaweicloud_er_instance.logged.id
}

# expect: fail
resource "huaweicloud_er_flow_log" "off" {
  instance_id = huaweicloud_er_instance.logged.id
  enabled     = false
}
