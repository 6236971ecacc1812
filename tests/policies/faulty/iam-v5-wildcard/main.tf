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

resource "huaweicloud_identityv5_policy" "dev" {
  name = "developers"
  policy_document = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect   = "Allow"
      Action   = ["*"]
      Resource = ["*"]
    }]
  })
}

resource "huaweicloud_identityv5_policy_group_attach" "dev" {
  policy_id = huaweicloud_identityv5_policy.dev.id
  group_id  = "0a7c41e9b52d4f6c8e13d90b7f25a6c4"
}
