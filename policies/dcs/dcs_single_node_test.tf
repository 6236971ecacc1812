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

data "huaweicloud_dcs_flavors" "standby" {
  capacity   = 4
  cache_mode = "ha"
}

resource "huaweicloud_dcs_instance" "looked_up_standby" {
  flavor = data.huaweicloud_dcs_flavors.standby.flavors[0].name
}

data "huaweicloud_dcs_flavors" "any" {
  capacity = 4
}

# expect: unknown
resource "huaweicloud_dcs_instance" "looked_up_any" {
  flavor = data.huaweicloud_dcs_flavors.any.flavors[0].name
}

# expect: unknown
resource "huaweicloud_dcs_instance" "undecided" {
  flavor = var.flavor
}
