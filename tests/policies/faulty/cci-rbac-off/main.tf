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

resource "huaweicloud_cci_namespace" "jobs" {
  name         = "payment-jobs"
  type         = "general-computing"
  rbac_enabled = false
}
