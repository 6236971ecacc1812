# expect: fail
resource "huaweicloud_ddm_instance" "one" {
  availability_zones = ["a"]
}

resource "huaweicloud_ddm_instance" "two" {
  availability_zones = ["a", "b"]
}
