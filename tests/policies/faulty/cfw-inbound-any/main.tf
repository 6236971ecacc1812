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

resource "huaweicloud_cfw_acl_rule" "inbound" {
  name                  = "migration"
  object_id             = "7c1e52a4-90bd-4f36-a8e1-3b6d0c94f27a"
  type                  = 0
  direction             = 0
  action_type           = 0
  address_type          = 0
  status                = 1
  long_connect_enable   = 0
  source_addresses      = ["0.0.0.0/0"]
  destination_addresses = ["0.0.0.0/0"]
  custom_services {
    protocol    = -1
    source_port = "1-65535"
    dest_port   = "1-65535"
  }
  sequence {
    top = 1
  }
}
