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
