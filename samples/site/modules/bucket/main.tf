terraform {
  required_providers {
    huaweicloud = {
      source = "huawei.com/provider/huaweicloud"
    }
  }
}

variable "name" {
  type = string
}

variable "acl" {
  type = string
}

resource "huaweicloud_obs_bucket" "this" {
  bucket     = var.name
  acl        = var.acl
  encryption = true
  versioning = true
}
