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

data "huaweicloud_identitycenter_instance" "main" {
}

resource "huaweicloud_identitycenter_permission_set" "contractors" {
  instance_id      = data.huaweicloud_identitycenter_instance.main.id
  name             = "contractors"
  session_duration = "PT1H"
}

resource "huaweicloud_identitycenter_custom_policy_attachment" "contractors" {
  instance_id       = data.huaweicloud_identitycenter_instance.main.id
  permission_set_id = huaweicloud_identitycenter_permission_set.contractors.id
  custom_policy     = <<EOT
{
  "Version": "5.0",
  "Statement": [
    {
      "Effect": "Allow",
      "Action": [
        "*"
      ]
    }
  ]
}
EOT
}
