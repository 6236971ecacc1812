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

resource "huaweicloud_elb_loadbalancer" "main" {
  name                       = "edge"
  availability_zone          = ["ap-southeast-3a", "ap-southeast-3b"]
  vpc_id                     = huaweicloud_vpc.main.id
  ipv4_subnet_id             = huaweicloud_vpc_subnet.main.ipv4_subnet_id
  ipv4_eip_id                = huaweicloud_vpc_eip.main.id
  deletion_protection_enable = true
}

resource "huaweicloud_elb_security_policy" "compat" {
  name      = "compat"
  protocols = ["TLSv1", "TLSv1.1", "TLSv1.2"]
  ciphers   = ["ECDHE-RSA-AES256-GCM-SHA384", "ECDHE-RSA-AES128-SHA"]
}

resource "huaweicloud_elb_listener" "portal" {
  name               = "portal"
  loadbalancer_id    = huaweicloud_elb_loadbalancer.main.id
  protocol           = "HTTPS"
  protocol_port      = 443
  server_certificate = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  security_policy_id = huaweicloud_elb_security_policy.compat.id
}
