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

resource "huaweicloud_vpn_connection" "office" {
  name                = "head-office"
  gateway_id          = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  gateway_ip          = huaweicloud_vpc_eip.main.id
  customer_gateway_id = "e48b0d17-2c65-4a9f-b730-91f5a6c2d8e3"
  vpn_type            = "static"
  peer_subnets        = ["192.168.40.0/24"]
  psk                 = "Hq2Cloud!x83Tz"
  ikepolicy {
    ike_version              = "v2"
    encryption_algorithm     = "aes-256-gcm-16"
    authentication_algorithm = "sha2-256"
    dh_group                 = "group19"
  }
  ipsecpolicy {
    encryption_algorithm     = "aes-256-gcm-16"
    authentication_algorithm = "sha2-256"
    pfs                      = "group19"
  }
}
