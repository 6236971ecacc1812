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

resource "huaweicloud_er_instance" "hub" {
  name                           = "hub"
  availability_zones             = ["ap-southeast-3a"]
  asn                            = 64512
  auto_accept_shared_attachments = true
}
