variable "vpc_id" {}

variable "subnet_id" {}

# expect: fail
resource "huaweicloud_fgs_function" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_fgs_function" "empty" {
  vpc_id = ""
}

resource "huaweicloud_fgs_function" "inside" {
  vpc_id     = var.vpc_id
  network_id = var.subnet_id
}
