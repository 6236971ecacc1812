variable "subnet_id" {}

variable "enabled" {}

# expect: fail
resource "huaweicloud_vpc_network_acl" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "disabled" {
  name    = "disabled"
  enabled = false
  associated_subnets {
    subnet_id = var.subnet_id
  }
}

# expect: fail
resource "huaweicloud_vpc_network_acl" "no_subnets" {
  name = "no-subnets"
  dynamic "associated_subnets" {
    for_each = []
    content {
      subnet_id = associated_subnets.value
    }
  }
}

resource "huaweicloud_vpc_network_acl" "in_effect" {
  name = "in-effect"
  associated_subnets {
    subnet_id = var.subnet_id
  }
}

# expect: unknown
resource "huaweicloud_vpc_network_acl" "undecided" {
  name    = "undecided"
  enabled = var.enabled
  associated_subnets {
    subnet_id = var.subnet_id
  }
}
