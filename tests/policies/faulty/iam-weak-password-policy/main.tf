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

resource "huaweicloud_identity_password_policy" "account" {
  minimum_password_length               = 6
  password_char_combination             = 3
  password_validity_period              = 90
  number_of_recent_passwords_disallowed = 5
  password_not_username_or_invert       = true
}
