variable "flavor" {}

# expect: fail
resource "huaweicloud_dcs_instance" "single" {
  flavor = "redis.single.xu1.large.4"
}

resource "huaweicloud_dcs_instance" "standby" {
  flavor = "redis.ha.xu1.large.r2.4"
}

data "huaweicloud_dcs_flavors" "single" {
  capacity   = 4
  cache_mode = "single"
}

# expect: fail
resource "huaweicloud_dcs_instance" "looked_up" {
  flavor = data.huaweicloud_dcs_flavors.single.flavors[0].name
}

# expect: unknown
resource "huaweicloud_dcs_instance" "undecided" {
  flavor = var.flavor
}
