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

resource "huaweicloud_apig_api" "customers" {
  instance_id             = "5d19f0c37ab84e02b6c1a48e92d7f310"
  group_id                = "0a7c41e9b52d4f6c8e13d90b7f25a6c4"
  type                    = "Public"
  name                    = "customer_records"
  request_method          = "GET"
  request_path            = "/customers"
  request_protocol        = "HTTPS"
  security_authentication = "NONE"
  web {
    path             = "/customers"
    backend_address  = "crm.example.com"
    request_method   = "GET"
    request_protocol = "HTTPS"
    timeout          = 5000
  }
}
