variable "password" {}

# expect: fail
resource "huaweicloud_dcs_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dcs_instance" "empty" {
  password = ""
}

# expect: fail
resource "huaweicloud_dcs_instance_v1" "old_name" {
  password = null
}

resource "huaweicloud_dcs_instance" "given" {
  password = var.password
}
