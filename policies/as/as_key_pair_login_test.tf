variable "password" {}

variable "key_pair" {}

# expect: fail
resource "huaweicloud_as_configuration" "omitted" {
  scaling_configuration_name = "omitted"
  instance_config {
    flavor = "s6.small.1"
  }
}

# expect: fail
resource "huaweicloud_as_configuration" "password" {
  scaling_configuration_name = "password"
  instance_config {
    flavor     = "s6.small.1"
    key_name   = ""
    admin_pass = var.password
  }
}

resource "huaweicloud_as_configuration" "named" {
  scaling_configuration_name = "named"
  instance_config {
    flavor   = "s6.small.1"
    key_name = "operations"
  }
}

resource "huaweicloud_as_configuration" "given" {
  scaling_configuration_name = "given"
  instance_config {
    flavor   = "s6.small.1"
    key_name = var.key_pair
  }
}
