variable "instance_id" {}

resource "huaweicloud_dds_instance" "private" {
  name = "private"
}

resource "huaweicloud_dds_instance" "public" {
  name = "public"
}

# expect: fail
resource "huaweicloud_dds_instance_eip_associate" "bound" {
  instance_id = huaweicloud_dds_instance.public.id
}

# expect: fail
resource "huaweicloud_dds_instance_eip_associate" "given" {
  instance_id = var.instance_id
}

resource "huaweicloud_dds_instance_eip_associate" "switched_off" {
  count       = 0
  instance_id = huaweicloud_dds_instance.private.id
}

# expect: fail
resource "huaweicloud_dds_instance" "by_address" {}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  fixed_ip = huaweicloud_dds_instance.by_address.nodes[0].private_ip
}

# expect: fail
resource "huaweicloud_dds_bind_gateway" "published" {
  instance_id = "i1"
}

# expect: fail
resource "huaweicloud_dds_readonly_node" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "dds_readonly_node" {
  fixed_ip = huaweicloud_dds_readonly_node.eip_bound.private_ip
}
