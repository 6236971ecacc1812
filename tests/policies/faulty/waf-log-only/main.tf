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

resource "huaweicloud_waf_policy" "prod" {
  name            = "production"
  protection_mode = "log"
  level           = 2
  options {
    basic_web_protection = true
    general_check        = true
    webshell             = true
    cc_attack_protection = true
  }
}
