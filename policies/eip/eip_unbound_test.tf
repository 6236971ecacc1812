# expect: fail
resource "huaweicloud_vpc_eip" "idle" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 5
  }
}

# expect: fail
resource "huaweicloud_vpc_eip_v1" "old_name" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 5
  }
}

output "address" {
  value = huaweicloud_vpc_eip.idle.address
}

resource "huaweicloud_vpc_eip" "by_address" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 5
  }
}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  public_ip = huaweicloud_vpc_eip.by_address.address
  port_id   = "port"
}

resource "huaweicloud_vpc_eip" "by_id" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 5
  }
}

resource "huaweicloud_nat_snat_rule" "by_id" {
  nat_gateway_id = "nat"
  subnet_id      = "subnet"
  floating_ip_id = huaweicloud_vpc_eip.by_id.id
}

resource "huaweicloud_vpc_eip" "own_port" {
  publicip {
    port_id = "port"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 5
  }
}
