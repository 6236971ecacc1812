variable "zone" {}

variable "zones" {}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "one" {
  name              = "one"
  availability_zone = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "repeated" {
  name              = "repeated"
  availability_zone = ["cn-north-4a", "cn-north-4a"]
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "one_given" {
  name              = "one-given"
  availability_zone = [var.zone]
}

resource "huaweicloud_elb_loadbalancer" "two" {
  name              = "two"
  availability_zone = ["cn-north-4a", "cn-north-4b"]
}

# expect: unknown
resource "huaweicloud_elb_loadbalancer" "undecided" {
  name              = "undecided"
  availability_zone = var.zones
}

# expect: fail
resource "huaweicloud_elb_loadbalancer_copy" "one" {
  availability_zone = ["a"]
}

resource "huaweicloud_elb_loadbalancer_copy" "same" {}
