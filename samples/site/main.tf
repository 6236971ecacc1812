# One bucket for each audience, through a module. site.zip holds these same files.

terraform {
  required_providers {
    huaweicloud = {
      source = "huawei.com/provider/huaweicloud"
    }
  }
}

variable "audiences" {
  type    = map(object({ acl = optional(string, "private") }))
  default = { staff = {}, visitors = { acl = "public-read" } }
}

module "bucket" {
  source   = "./modules/bucket"
  for_each = var.audiences

  name = "site-${each.key}"
  acl  = each.value.acl
}
