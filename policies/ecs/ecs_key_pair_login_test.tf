variable "password" {}

variable "key_pair" {}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_instance" "password" {
  name       = "password"
  admin_pass = var.password
}

# expect: fail
resource "huaweicloud_compute_instance" "empty" {
  name     = "empty"
  key_pair = ""
}

resource "huaweicloud_compute_instance" "named" {
  name     = "named"
  key_pair = "operations"
}

resource "huaweicloud_compute_instance" "given" {
  name     = "given"
  key_pair = var.key_pair
}

# expect: fail
resource "huaweicloud_ecs_instance_v1" "old" {
  password = "dummy-Passw0rd"
}

# expect: fail
resource "huaweicloud_modelarts_devserver" "lite" {
  admin_pass = "dummy-Passw0rd"
}

resource "huaweicloud_iec_server" "edge" {
  key_pair = "ops"
}
