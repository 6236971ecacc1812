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

data "huaweicloud_networking_secgroup" "shared" {
  name = "shared"
}

resource "huaweicloud_vpc_address_group" "everyone" {
  addresses = ["0.0.0.0/0"]
}

resource "huaweicloud_networking_secgroup_rule" "through_a_group" {
  security_group_id       = data.huaweicloud_networking_secgroup.shared.id
  direction               = "ingress"
  remote_address_group_id = huaweicloud_vpc_address_group.everyone.id
}

resource "huaweicloud_cbh_instance" "looked_up" {
  public_ip_id      = "eip"                                          # expect: fail
  security_group_id = data.huaweicloud_networking_secgroup.shared.id # expect: fail
}

resource "huaweicloud_networking_secgroup_rule" "by_id" {
  security_group_id = "second"
  direction         = "ingress"
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "huaweicloud_cbh_instance" "by_id" {
  public_ip_id      = "eip"          # expect: fail
  security_group_id = "first,second" # expect: fail
}

# expect: fail
resource "huaweicloud_cbh_instance" "bound" {
  security_group_id = huaweicloud_networking_secgroup.open.id
}

resource "huaweicloud_vpc_eip_associate" "cbh_instance" {
  fixed_ip = huaweicloud_cbh_instance.bound.private_ip
}

# expect: fail
resource "huaweicloud_cbh_ha_instance" "same_address" {
  floating_ip = "10.0.0.9"
}

resource "huaweicloud_vpc_eip_associate" "same_address" {
  fixed_ip = "10.0.0.9"
}
