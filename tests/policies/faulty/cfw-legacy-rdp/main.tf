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

resource "huaweicloud_cfw_protection_rule" "rdp" {
  name                = "support"
  object_id           = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  type                = 0
  direction           = 0
  action_type         = 0
  address_type        = 0
  status              = 1
  long_connect_enable = 0
  source {
    type    = 0
    address = "0.0.0.0/0"
  }
  destination {
    type    = 0
    address = "203.0.113.18"
  }
  service {
    type        = 0
    protocol    = 6
    source_port = "1-65535"
    dest_port   = "3389"
  }
  sequence {
    top = 1
  }
}
