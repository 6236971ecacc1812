# expect: fail
resource "huaweicloud_cbh_instance" "public" {
  public_ip_id = "eip"
}

resource "huaweicloud_networking_secgroup" "open" {}

resource "huaweicloud_networking_secgroup_rule" "web" {
  security_group_id = huaweicloud_networking_secgroup.open.id
  direction         = "ingress"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_cbh_ha_instance" "open" {
  public_ip_id      = "eip"                                   # expect: fail
  security_group_id = huaweicloud_networking_secgroup.open.id # expect: fail
}

resource "huaweicloud_cbh_instance" "private" {
  security_group_id = huaweicloud_networking_secgroup.open.id
}
