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

resource "huaweicloud_swr_organization" "main" {
  name = "norvik"
}

variable "repositories" {
  default = {
    gateway = false
    billing = true
  }
}

resource "huaweicloud_swr_repository" "this" {
  for_each     = var.repositories
  organization = huaweicloud_swr_organization.main.name
  name         = each.key
  is_public    = each.value
  description  = "Internal service image"
}
