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

resource "huaweicloud_kms_key" "main" {
  key_alias        = "prod-data"
  rotation_enabled = true
  pending_days     = "30"
}

resource "huaweicloud_csms_secret" "db" {
  name       = "orders-db"
  kms_key_id = huaweicloud_kms_key.main.id
  secret_text = jsonencode({
    username = "orders"
    password = "w8Rk!2pZq61d"
  })
}
