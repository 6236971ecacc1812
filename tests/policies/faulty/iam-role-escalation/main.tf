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

locals {
  actions = ["iam:users:listUsers", "iam:permissions:grantRoleToGroup", "iam:permissions:addUserToGroup"]
}

resource "huaweicloud_identity_role" "helpdesk" {
  name        = "helpdesk"
  description = "First line support"
  type        = "AX"
  policy = jsonencode({
    Version = "1.1"
    Statement = [{
      Effect = "Allow"
      Action = local.actions
    }]
  })
}
