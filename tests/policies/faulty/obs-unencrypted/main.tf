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

resource "huaweicloud_obs_bucket" "payroll" {
  bucket     = "norvik-payroll"
  acl        = "private"
  versioning = true
  logging {
    target_bucket = "norvik-central-logs"
    target_prefix = "payroll/"
    agency        = "obs-logging"
  }
}
