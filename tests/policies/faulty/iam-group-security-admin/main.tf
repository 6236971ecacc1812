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

resource "huaweicloud_identity_group" "main" {
  name        = "developers"
  description = "Application developers"
}

data "huaweicloud_identity_role" "selected" {
  display_name = "Security Administrator"
}

resource "huaweicloud_identity_group_role_assignment" "dev" {
  group_id  = huaweicloud_identity_group.main.id
  role_id   = data.huaweicloud_identity_role.selected.id
  domain_id = "0a7c41e9b52d4f6c8e13d90b7f25a6c4"
}
