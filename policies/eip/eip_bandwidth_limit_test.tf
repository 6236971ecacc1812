# parameter: max_eip_bandwidth = 100

variable "size" {}

variable "bandwidth_id" {}

resource "huaweicloud_vpc_eip" "at_ceiling" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 100
  }
}

# expect: fail
resource "huaweicloud_vpc_eip" "over" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = 101
  }
}

# expect: unknown
resource "huaweicloud_vpc_eip" "undecided" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "PER"
    name       = "own"
    size       = var.size
  }
}

resource "huaweicloud_vpc_eip" "shared" {
  publicip {
    type = "5_bgp"
  }
  bandwidth {
    share_type = "WHOLE"
    id         = var.bandwidth_id
  }
}
