variable "first" {}

variable "second" {}

variable "zones" {}

# expect: fail
resource "huaweicloud_as_group" "omitted" {
  scaling_group_name = "omitted"
  vpc_id             = "vpc"
}

# expect: fail
resource "huaweicloud_as_group" "one" {
  scaling_group_name = "one"
  vpc_id             = "vpc"
  availability_zones = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_as_group" "one_old_spelling" {
  scaling_group_name = "one-old-spelling"
  vpc_id             = "vpc"
  available_zones    = ["cn-north-4a"]
}

resource "huaweicloud_as_group" "two" {
  scaling_group_name = "two"
  vpc_id             = "vpc"
  availability_zones = [var.first, var.second]
}

resource "huaweicloud_as_group" "two_old_spelling" {
  scaling_group_name = "two-old-spelling"
  vpc_id             = "vpc"
  available_zones    = ["cn-north-4a", "cn-north-4b"]
}

# expect: unknown
resource "huaweicloud_as_group" "undecided" {
  scaling_group_name = "undecided"
  vpc_id             = "vpc"
  availability_zones = var.zones
}
