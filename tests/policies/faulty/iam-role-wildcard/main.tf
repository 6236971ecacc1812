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

resource "huaweicloud_identity_role" "deploy" {
  name        = "deploy"
  description = "Deployment pipeline"
  type        = "XA"
  policy      = <<EOT
{
  "Version": "1.1",
  "Statement": [
    {
      "Effect": "Allow",
      "Action": [
        "*:*:*"
      ]
    }
  ]
}
EOT
}
