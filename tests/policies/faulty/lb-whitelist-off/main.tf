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

resource "huaweicloud_lb_listener" "admin" {
  name                      = "admin-console"
  loadbalancer_id           = "e48b0d17-2c65-4a9f-b730-91f5a6c2d8e3"
  protocol                  = "TERMINATED_HTTPS"
  protocol_port             = 8443
  default_tls_container_ref = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  tls_ciphers_policy        = "tls-1-2-strict"
}

resource "huaweicloud_lb_whitelist" "admin" {
  listener_id      = huaweicloud_lb_listener.admin.id
  enable_whitelist = false
  whitelist        = "10.20.9.0/28"
}
