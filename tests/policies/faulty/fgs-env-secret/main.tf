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

resource "huaweicloud_vpc_subnet" "main" {
  name       = "prod-a"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.20.1.0/24"
  gateway_ip = "10.20.1.1"
}

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}

resource "huaweicloud_fgs_function" "sync" {
  name        = "invoice-sync"
  app         = "default"
  runtime     = "Python3.9"
  handler     = "index.handler"
  memory_size = 256
  timeout     = 30
  code_type   = "obs"
  code_url    = "https://norvik-builds.obs.ap-southeast-3.myhuaweicloud.com/invoice.zip"
  vpc_id      = huaweicloud_vpc.main.id
  network_id  = huaweicloud_vpc_subnet.main.id
  agency      = "invoice-sync"
  user_data = jsonencode({
    ERP_HOST     = "erp.example.com"
    ERP_PASSWORD = "f3Xn!q90Lmv2"
  })
}
