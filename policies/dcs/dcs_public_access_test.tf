variable "instance_id" {}

resource "huaweicloud_dcs_instance" "private" {
  name = "private"
}

resource "huaweicloud_dcs_instance" "public" {
  name = "public"
}

# expect: fail
resource "huaweicloud_dcs_instance_public_access" "bound" {
  instance_id = huaweicloud_dcs_instance.public.id
}

# expect: fail
resource "huaweicloud_dcs_instance_public_access" "given" {
  instance_id = var.instance_id
}

resource "huaweicloud_dcs_instance_public_access" "switched_off" {
  count       = 0
  instance_id = huaweicloud_dcs_instance.private.id
}

# expect: fail
resource "huaweicloud_dcs_instance" "by_address" {}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  fixed_ip = huaweicloud_dcs_instance.by_address.private_ip
}

# expect: fail
data "huaweicloud_dcs_instance_nodes" "bound" {
  instance_id = "elsewhere"
}

resource "huaweicloud_vpc_eip_associate" "found_dcs_instance_nodes" {
  fixed_ip = data.huaweicloud_dcs_instance_nodes.bound.nodes[0].node_ip
}
