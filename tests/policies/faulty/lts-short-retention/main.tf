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

variable "retention_days" {
  default = 1
}

resource "huaweicloud_lts_group" "audit" {
  group_name  = "security-audit"
  ttl_in_days = var.retention_days
}
