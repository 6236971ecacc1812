terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

resource "huaweicloud_nat_gateway" "main" {
  name      = "edge"
  spec      = "1"
  vpc_id    = huaweicloud_vpc.main.id
  subnet_id = huaweicloud_vpc_subnet.main.id
}

resource "huaweicloud_vpc_eip" "main" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    name        = "prod"
    share_type  = "PER"
    size        = 10
    charge_mode = "traffic"
  }
}

resource "huaweicloud_nat_dnat_rule" "ssh" {
  nat_gateway_id        = huaweicloud_nat_gateway.main.id
  floating_ip_id        = huaweicloud_vpc_eip.main.id
  private_ip            = "10.20.1.15"
  protocol              = "tcp"
  internal_service_port = 22
  external_service_port = 2222
}
