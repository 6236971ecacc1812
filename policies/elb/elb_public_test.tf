variable "eip_id" {}

resource "huaweicloud_elb_loadbalancer" "omitted" {
  name              = "omitted"
  availability_zone = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "creates" {
  name              = "creates"
  availability_zone = ["cn-north-4a"]
  iptype            = "5_bgp"
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "given" {
  name              = "given"
  availability_zone = ["cn-north-4a"]
  ipv4_eip_id       = var.eip_id
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "ipv6" {
  name              = "ipv6"
  availability_zone = ["cn-north-4a"]
  ipv6_bandwidth_id = "bandwidth"
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "bound" {
  name              = "bound"
  availability_zone = ["cn-north-4a"]
}

resource "huaweicloud_vpc_eipv3_associate" "bound" {
  publicip_id             = "eip"
  associate_instance_type = "ELB"
  associate_instance_id   = huaweicloud_elb_loadbalancer.bound.id
}

# expect: fail
resource "huaweicloud_lb_loadbalancer" "shared" {
  vip_subnet_id = "subnet"
}

resource "huaweicloud_vpc_eip_associate" "shared" {
  public_ip = "203.0.113.1"
  port_id   = huaweicloud_lb_loadbalancer.shared.vip_port_id
}
