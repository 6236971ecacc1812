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

resource "huaweicloud_dli_datasource_auth" "orders" {
  name      = "orders_db"
  type      = "passwd"
  user_name = "etl"
  password  = "Etl#Night5527"
}
