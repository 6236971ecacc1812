terraform {
  required_providers {
    huaweicloud = {
      source = "huaweicloud/huaweicloud"
    }
  }
}

provider "huaweicloud" {
  region     = "ap-southeast-3"
  access_key = "QX7TNB2KLM9WD4RZP1YC"
  secret_key = "h3Vq8LzT0pWn5KdR2xYb7McE9sJu4GaF6oNi1BtZ"
}

resource "huaweicloud_vpc" "main" {
  name = "prod"
  cidr = "10.20.0.0/16"
}
