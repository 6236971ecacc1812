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

resource "huaweicloud_smn_topic" "ops" {
  name                  = "ops-commands"
  users_publish_allowed = "*"
}
