variable "pool_id" {}

variable "method" {}

resource "huaweicloud_as_group" "no_load_balancer" {
  scaling_group_name = "no-load-balancer"
  vpc_id             = "vpc"
}

# expect: fail
resource "huaweicloud_as_group" "omitted" {
  scaling_group_name = "omitted"
  vpc_id             = "vpc"
  lbaas_listeners {
    pool_id       = var.pool_id
    protocol_port = 80
  }
}

# expect: fail
resource "huaweicloud_as_group" "classic" {
  scaling_group_name = "classic"
  vpc_id             = "vpc"
  lb_listener_id     = "listener"
}

resource "huaweicloud_as_group" "checked" {
  scaling_group_name           = "checked"
  vpc_id                       = "vpc"
  health_periodic_audit_method = "ELB_AUDIT"
  lbaas_listeners {
    pool_id       = var.pool_id
    protocol_port = 80
  }
}

# expect: unknown
resource "huaweicloud_as_group" "undecided" {
  scaling_group_name           = "undecided"
  vpc_id                       = "vpc"
  health_periodic_audit_method = var.method
  lbaas_listeners {
    pool_id       = var.pool_id
    protocol_port = 80
  }
}
