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

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

variable "supplier_account" {
  default = "5d19f0c37ab84e02b6c1a48e92d7f310"
}

resource "huaweicloud_ram_resource_share" "subnet" {
  name                      = "prod-subnet"
  allow_external_principals = true
  principals                = [var.supplier_account]
  resource_urns             = ["vpc:ap-southeast-3:0a7c41e9b52d4f6c8e13d90b7f25a6c4:subnet:${huaweicloud_vpc_subnet.main.id}"]
}
