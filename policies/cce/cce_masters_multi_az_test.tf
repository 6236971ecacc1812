variable "enabled" {}

# expect: fail
resource "huaweicloud_cce_cluster" "omitted" {
  flavor_id = "cce.s2.small"
}

resource "huaweicloud_cce_cluster" "multi_az" {
  flavor_id = "cce.s2.small"
  multi_az  = true
}

resource "huaweicloud_cce_cluster" "spread" {
  flavor_id = "cce.s2.small"
  masters {
    availability_zone = "cn-north-4a"
  }
  masters {
    availability_zone = "cn-north-4b"
  }
  masters {
    availability_zone = "cn-north-4c"
  }
}

# expect: fail
resource "huaweicloud_cce_cluster" "together" {
  flavor_id = "cce.s2.small"
  masters {
    availability_zone = "cn-north-4a"
  }
  masters {
    availability_zone = "cn-north-4a"
  }
  masters {
    availability_zone = "cn-north-4a"
  }
}

resource "huaweicloud_cce_cluster" "single_master" {
  flavor_id = "cce.s1.small"
}

# expect: unknown
resource "huaweicloud_cce_cluster" "undecided" {
  flavor_id = "cce.s2.small"
  multi_az  = var.enabled
}
