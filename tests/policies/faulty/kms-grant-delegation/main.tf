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

resource "huaweicloud_kms_grant" "partner" {
  key_id            = huaweicloud_kms_key.main.id
  name              = "partner"
  type              = "domain"
  grantee_principal = "5d19f0c37ab84e02b6c1a48e92d7f310"
  operations        = ["decrypt-data", "decrypt-datakey", "create-grant"]
}
