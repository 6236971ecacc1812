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

resource "huaweicloud_identity_user" "main" {
  name        = "ci-deploy"
  access_type = "programmatic"
}

data "huaweicloud_identity_group" "admin" {
  name = "admin"
}

resource "huaweicloud_identity_group_membership" "ci" {
  group = data.huaweicloud_identity_group.admin.id
  users = [huaweicloud_identity_user.main.id]
}
