terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
    random = {
      source = "hashicorp/random"
    }
  }
}

provider "huaweicloud" {
  region = "ap-southeast-3"
}

resource "random_password" "admin" {
  length           = 24
  min_upper        = 2
  min_lower        = 2
  min_numeric      = 2
  min_special      = 2
  override_special = "!#%"
}

resource "huaweicloud_identity_user" "operator" {
  name        = "m.tan"
  description = "Production operator"
  email       = "m.tan@example.com"
  access_type = "console"
  password    = random_password.admin.result
  pwd_reset   = true
}
