# expect: fail
resource "huaweicloud_ges_graph" "public" {
  public_ip {
    public_bind_type = "auto_assign"
  }
}

resource "huaweicloud_ges_graph" "private" {}

# expect: fail
resource "huaweicloud_ges_graph" "address_alone" {
  public_ip {
    eip_id = "eip"
  }
}

# expect: fail
resource "huaweicloud_ges_graph" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "ges_graph" {
  fixed_ip = huaweicloud_ges_graph.eip_bound.private_ip
}
