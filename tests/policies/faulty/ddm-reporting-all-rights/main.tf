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

resource "huaweicloud_ddm_account" "reporting" {
  instance_id = "5d19f0c37ab84e02b6c1a48e92d7f310in09"
  name        = "report_readonly"
  password    = random_password.admin.result
  permissions = ["CREATE", "DROP", "ALTER", "INDEX", "INSERT", "DELETE", "UPDATE", "SELECT"]
  schemas {
    name = "orders"
  }
}
