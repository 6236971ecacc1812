variable "policy" {}

resource "huaweicloud_as_group" "omitted" {
  scaling_group_name = "omitted"
  vpc_id             = "vpc"
}

resource "huaweicloud_as_group" "balanced" {
  scaling_group_name      = "balanced"
  vpc_id                  = "vpc"
  multi_az_scaling_policy = "EQUILIBRIUM_DISTRIBUTE"
}

# expect: fail
resource "huaweicloud_as_group" "first_zone" {
  scaling_group_name      = "first-zone"
  vpc_id                  = "vpc"
  multi_az_scaling_policy = "PICK_FIRST"
}

# expect: unknown
resource "huaweicloud_as_group" "undecided" {
  scaling_group_name      = "undecided"
  vpc_id                  = "vpc"
  multi_az_scaling_policy = var.policy
}
