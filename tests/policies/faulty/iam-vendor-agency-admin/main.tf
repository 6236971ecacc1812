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

resource "huaweicloud_identity_agency" "vendor" {
  name                  = "monitoring-vendor"
  delegated_domain_name = "brightwatch-ops"
  duration              = "FOREVER"
  all_resources_roles   = ["Tenant Administrator"]
}
