resource "huaweicloud_vpc_eip" "main" {
  name = "main"
}

resource "huaweicloud_cce_node" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cce_node" "existing" {
  eip_id = huaweicloud_vpc_eip.main.id
}

# expect: fail
resource "huaweicloud_cce_node" "older_spelling" {
  eip_ids = [huaweicloud_vpc_eip.main.id]
}

# expect: fail
resource "huaweicloud_cce_node" "created" {
  iptype = "5_bgp"
}

resource "huaweicloud_cce_node" "empty" {
  eip_id = ""
}

# expect: fail
resource "huaweicloud_cce_node" "by_address" {}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  fixed_ip = huaweicloud_cce_node.by_address.private_ip
}

# expect: fail
resource "huaweicloud_cce_node" "bandwidth_alone" {
  bandwidth_size = 5
  sharetype      = "PER"
}

resource "huaweicloud_cce_node" "no_bandwidth" {
  bandwidth_size = 0
}

# expect: fail
resource "huaweicloud_cce_node_attach" "joined" {}

resource "huaweicloud_vpc_eip_associate" "joined" {
  fixed_ip = huaweicloud_cce_node_attach.joined.private_ip
}

# expect: fail
resource "huaweicloud_cce_node" "second_interface" {}

resource "huaweicloud_compute_interface_attach" "second" {
  instance_id = huaweicloud_cce_node.second_interface.server_id
}

resource "huaweicloud_vpc_eip_associate" "second" {
  port_id = huaweicloud_compute_interface_attach.second.port_id
}
