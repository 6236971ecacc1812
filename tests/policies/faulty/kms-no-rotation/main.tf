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

resource "huaweicloud_kms_key" "data" {
  key_alias     = "customer-data"
  key_algorithm = "AES_256"
  pending_days  = "30"
}
