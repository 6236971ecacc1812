# parameter: allowed_flavors = ["s6.small.1", "s6.large.2"]

variable "flavor" {}

resource "huaweicloud_compute_instance" "allowed" {
  name      = "allowed"
  flavor_id = "s6.small.1"
}

# expect: fail
resource "huaweicloud_compute_instance" "large" {
  name      = "large"
  flavor_id = "c7.32xlarge.4"
}

# expect: fail
resource "huaweicloud_compute_instance" "by_name" {
  name        = "by-name"
  flavor_name = "c7.32xlarge.4"
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name      = "undecided"
  flavor_id = var.flavor
}
