variable "flavor" {}

# expect: fail
resource "huaweicloud_cce_cluster" "single" {
  flavor_id = "cce.s1.small"
}

resource "huaweicloud_cce_cluster" "several" {
  flavor_id = "cce.s2.small"
}

# expect: unknown
resource "huaweicloud_cce_cluster" "undecided" {
  flavor_id = var.flavor
}
