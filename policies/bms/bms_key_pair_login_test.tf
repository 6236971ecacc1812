variable "password" {}

variable "key_pair" {}

# expect: fail
resource "huaweicloud_bms_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_bms_instance" "password" {
  name       = "password"
  admin_pass = var.password
}

# expect: fail
resource "huaweicloud_bms_instance" "empty" {
  name     = "empty"
  key_pair = ""
}

resource "huaweicloud_bms_instance" "named" {
  name     = "named"
  key_pair = "operations"
}

resource "huaweicloud_bms_instance" "given" {
  name     = "given"
  key_pair = var.key_pair
}
