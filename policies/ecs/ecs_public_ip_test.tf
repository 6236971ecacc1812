variable "eip_id" {}

resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_compute_instance" "empty" {
  name   = "empty"
  eip_id = ""
}

# expect: fail
resource "huaweicloud_compute_instance" "creates" {
  name     = "creates"
  eip_type = "5_bgp"
}

# expect: fail
resource "huaweicloud_compute_instance" "given" {
  name   = "given"
  eip_id = var.eip_id
}

resource "huaweicloud_compute_instance" "associated" {
  name = "associated"
}

# expect: fail
resource "huaweicloud_compute_eip_associate" "associated" {
  instance_id = huaweicloud_compute_instance.associated.id
  public_ip   = "203.0.113.1"
}

# expect: fail
resource "huaweicloud_compute_instance" "by_port" {
  name = "by-port"
  network {
    uuid = "subnet"
  }
}

resource "huaweicloud_vpc_eip_associate" "by_port" {
  public_ip = "203.0.113.2"
  port_id   = huaweicloud_compute_instance.by_port.network[0].port
}

# expect: fail
resource "huaweicloud_compute_instance" "by_address" {
  name = "by-address"
}

resource "huaweicloud_networking_eip_associate" "old_name" {
  public_ip  = "203.0.113.3"
  network_id = "subnet"
  fixed_ip   = huaweicloud_compute_instance.by_address.access_ip_v4
}

# expect: fail
resource "huaweicloud_compute_instance" "second_interface" {
  name = "second-interface"
}

resource "huaweicloud_compute_interface_attach" "second" {
  instance_id = huaweicloud_compute_instance.second_interface.id
  network_id  = "subnet"
}

resource "huaweicloud_vpc_eipv3_associate" "second" {
  publicip_id             = "eip"
  associate_instance_type = "PORT"
  associate_instance_id   = huaweicloud_compute_interface_attach.second.port_id
}

# expect: fail
resource "huaweicloud_compute_instance" "looked_up" {
  name = "looked-up"
}

data "huaweicloud_networking_port" "looked_up" {
  fixed_ip = huaweicloud_compute_instance.looked_up.access_ip_v4
}

resource "huaweicloud_vpc_eip_associate" "looked_up" {
  public_ip = "203.0.113.4"
  port_id   = data.huaweicloud_networking_port.looked_up.id
}

resource "huaweicloud_lb_loadbalancer" "front" {
  vip_subnet_id = "subnet"
}

resource "huaweicloud_vpc_eip_associate" "front" {
  public_ip = "203.0.113.5"
  port_id   = huaweicloud_lb_loadbalancer.front.vip_port_id
}

# expect: fail
resource "huaweicloud_compute_template" "public" {
  template_data {
    internet_access {
      publicip {
        publicip_type = "5_bgp"
      }
    }
  }
}

resource "huaweicloud_compute_template" "private" {
  template_data {
    name = "web"
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "global" {}

resource "huaweicloud_global_eip_associate" "global" {
  associate_instance {
    instance_id = huaweicloud_compute_instance.global.id
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "floating" {
  name = "floating"
}

resource "huaweicloud_networking_floatingip_v2" "floating" {
  port_id = huaweicloud_compute_instance.floating.network[0].port
}

# expect: fail
data "huaweicloud_compute_instance" "elsewhere" {
  name = "elsewhere"
}

resource "huaweicloud_vpc_eip_associate" "elsewhere" {
  port_id = data.huaweicloud_compute_instance.elsewhere.network[0].port
}

data "huaweicloud_compute_instance" "only_read" {
  name = "only-read"
}

# expect: fail
data "huaweicloud_compute_instance" "extended" {
  name = "extended"
}

resource "huaweicloud_compute_interface_attach" "extended" {
  instance_id = data.huaweicloud_compute_instance.extended.id
}

resource "huaweicloud_vpc_eip_associate" "extended" {
  port_id = huaweicloud_compute_interface_attach.extended.port_id
}

# expect: fail
resource "huaweicloud_iec_server" "edge" {
  bind_eip = true
}

# expect: fail
resource "huaweicloud_ecs_instance_v1" "old" {
  nics {
    network_id = "n"
  }
}

resource "huaweicloud_vpc_eip" "of_old" {
  publicip {
    type    = "5_bgp"
    port_id = huaweicloud_ecs_instance_v1.old.nics[0].port_id
  }
}

# expect: fail
resource "huaweicloud_compute_interface_attach" "ipv6" {
  ipv6_enable       = true
  ipv6_bandwidth_id = "b"
}

resource "huaweicloud_compute_interface_attach" "private_ipv6" {
  ipv6_enable = true
}

# expect: fail
resource "huaweicloud_compute_instance" "shared_by_port" {
  network {
    uuid = "n"
  }
}

resource "huaweicloud_vpc_bandwidth_associate" "shared_by_port" {
  port_id = huaweicloud_compute_instance.shared_by_port.network[0].port
}

# expect: fail
resource "huaweicloud_compute_instance" "shared_by_address" {
  network {
    uuid        = "n"
    fixed_ip_v6 = "2001:db8::5"
  }
}

resource "huaweicloud_vpc_bandwidth_associate" "shared_by_address" {
  fixed_ip = "2001:db8::5"
}
