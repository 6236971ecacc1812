resource "huaweicloud_elb_loadbalancer" "public" {
  iptype = "5_bgp"
}

resource "huaweicloud_elb_loadbalancer" "private" {}

# expect: fail
resource "huaweicloud_elb_listener" "mysql" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  protocol_port   = 3306
}

# expect: fail
resource "huaweicloud_elb_listener" "range" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  port_ranges {
    start_port = 1
    end_port   = 1024
  }
}

# expect: fail
resource "huaweicloud_elb_listener" "disguised" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  protocol_port   = 2222
}

resource "huaweicloud_elb_pool" "ssh" {
  listener_id = huaweicloud_elb_listener.disguised.id
}

resource "huaweicloud_elb_member" "ssh" {
  pool_id       = huaweicloud_elb_pool.ssh.id
  protocol_port = 22
}

resource "huaweicloud_elb_listener" "web" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  protocol_port   = 443
}

resource "huaweicloud_elb_listener" "internal" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.private.id
  protocol        = "TCP"
  protocol_port   = 3306
}

resource "huaweicloud_elb_ipgroup" "office" {
  ip_list {
    ip = "203.0.113.0/24"
  }
}

resource "huaweicloud_elb_listener" "office" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  protocol_port   = 22
  access_policy   = "white"
  ip_group        = huaweicloud_elb_ipgroup.office.id
}

resource "huaweicloud_elb_ipgroup" "everyone" {
  ip_list {
    ip = "0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_elb_listener" "everyone" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.public.id
  protocol        = "TCP"
  protocol_port   = 22
  access_policy   = "white"
  ip_group        = huaweicloud_elb_ipgroup.everyone.id
}

resource "huaweicloud_lb_loadbalancer" "shared" {}

resource "huaweicloud_vpc_eip_associate" "shared" {
  port_id = huaweicloud_lb_loadbalancer.shared.vip_port_id
}

# expect: fail
resource "huaweicloud_lb_listener" "redis" {
  loadbalancer_id = huaweicloud_lb_loadbalancer.shared.id
  protocol        = "TCP"
  protocol_port   = 6379
}

resource "huaweicloud_lb_listener" "listed" {
  loadbalancer_id = huaweicloud_lb_loadbalancer.shared.id
  protocol        = "TCP"
  protocol_port   = 22
}

resource "huaweicloud_lb_whitelist" "listed" {
  listener_id      = huaweicloud_lb_listener.listed.id
  enable_whitelist = true
  whitelist        = "203.0.113.7"
}

# expect: fail
resource "huaweicloud_ga_listener" "rdp" {
  port_ranges {
    from_port = 3389
    to_port   = 3389
  }
}

resource "huaweicloud_ga_listener" "web" {
  port_ranges {
    from_port = 443
    to_port   = 443
  }
}

resource "huaweicloud_elb_loadbalancer" "outer" {
  ipv4_eip_id = "eip"
}

resource "huaweicloud_elb_listener" "outer" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  protocol        = "TCP"
  protocol_port   = 2222
}

resource "huaweicloud_elb_pool" "scaled" {
  listener_id = huaweicloud_elb_listener.outer.id
}

resource "huaweicloud_elb_pool" "unused" {}

# expect: fail
resource "huaweicloud_as_group" "scaled" {
  lbaas_listeners {
    pool_id       = huaweicloud_elb_pool.scaled.id
    protocol_port = 22
  }
}

resource "huaweicloud_as_group" "unused" {
  lbaas_listeners {
    pool_id       = huaweicloud_elb_pool.unused.id
    protocol_port = 22
  }
}

# expect: fail
resource "huaweicloud_elb_active_standby_pool" "standby" {
  listener_id = huaweicloud_elb_listener.outer.id
  members {
    protocol_port = 22
  }
}

# expect: fail
resource "huaweicloud_elb_listener" "copied" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  protocol        = "TCP"
  protocol_port   = 2222
}

resource "huaweicloud_elb_pool" "copied" {
  listener_id = huaweicloud_elb_listener.copied.id
}

resource "huaweicloud_elb_member" "copied" {
  pool_id       = huaweicloud_elb_pool.copied.id
  protocol_port = 22
}

resource "huaweicloud_elb_listener" "original" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  protocol        = "TCP"
  protocol_port   = 2222
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "own_port" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 22
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "same_members" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.copied.id
  protocol_port   = 2223
}

resource "huaweicloud_elb_listener_copy" "harmless" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 2224
}

data "huaweicloud_lb_loadbalancer" "looked_up" {}

resource "huaweicloud_vpc_eip_associate" "looked_up" {
  port_id = data.huaweicloud_lb_loadbalancer.looked_up.vip_port_id
}

# expect: fail
resource "huaweicloud_lb_listener" "looked_up" {
  loadbalancer_id = data.huaweicloud_lb_loadbalancer.looked_up.id
  protocol        = "TCP"
  protocol_port   = 22
}

resource "huaweicloud_elb_loadbalancer_copy" "cloned" {}

resource "huaweicloud_vpc_eip_associate" "cloned" {
  port_id = huaweicloud_elb_loadbalancer_copy.cloned.ipv4_port_id
}

# expect: fail
resource "huaweicloud_lb_listener" "cloned" {
  loadbalancer_id = huaweicloud_elb_loadbalancer_copy.cloned.id
  protocol        = "TCP"
  protocol_port   = 22
}

# expect: unknown
data "huaweicloud_lb_loadbalancer" "maybe_public" {}

resource "huaweicloud_lb_listener" "maybe_public" {
  loadbalancer_id = data.huaweicloud_lb_loadbalancer.maybe_public.id
  protocol        = "TCP"
  protocol_port   = 22
}

data "huaweicloud_lb_loadbalancer" "for_the_web" {}

resource "huaweicloud_lb_listener" "for_the_web" {
  loadbalancer_id = data.huaweicloud_lb_loadbalancer.for_the_web.id
  protocol        = "TCP"
  protocol_port   = 443
}

# expect: unknown
data "huaweicloud_elb_loadbalancers" "searched" {}

resource "huaweicloud_elb_listener" "searched" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.searched.loadbalancers[0].id
  protocol        = "TCP"
  protocol_port   = 22
}

# expect: fail
resource "huaweicloud_elb_listener" "no_group" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  protocol        = "TCP"
  protocol_port   = 22
  access_policy   = "white"
  ip_group        = null
}

# expect: unknown
data "huaweicloud_elb_loadbalancers" "shared" {}

resource "huaweicloud_lb_listener" "searched" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.shared.loadbalancers[0].id
  protocol        = "TCP"
  protocol_port   = 22
}

# expect: unknown
data "huaweicloud_lb_loadbalancer" "dedicated" {}

resource "huaweicloud_elb_listener" "looked_up" {
  loadbalancer_id = data.huaweicloud_lb_loadbalancer.dedicated.id
  protocol        = "TCP"
  protocol_port   = 22
}

# expect: unknown
data "huaweicloud_elb_loadbalancers" "for_a_copy" {}

resource "huaweicloud_elb_listener_copy" "searched" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.for_a_copy.loadbalancers[0].id
  listener_id     = "listener"
  protocol_port   = 22
}

# expect: unknown
data "huaweicloud_elb_loadbalancers" "for_a_group" {}

resource "huaweicloud_elb_listener" "for_a_group" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.for_a_group.loadbalancers[0].id
  protocol        = "TCP"
  protocol_port   = 2222
}

resource "huaweicloud_elb_pool" "for_a_group" {
  listener_id = huaweicloud_elb_listener.for_a_group.id
}

resource "huaweicloud_as_group" "searched" {
  lbaas_listeners {
    pool_id       = huaweicloud_elb_pool.for_a_group.id
    protocol_port = 22
  }
}

# expect: unknown
data "huaweicloud_elb_loadbalancers" "for_a_standby" {}

resource "huaweicloud_elb_listener" "for_a_standby" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.for_a_standby.loadbalancers[0].id
  protocol        = "TCP"
  protocol_port   = 13306
}

resource "huaweicloud_elb_active_standby_pool" "searched" {
  listener_id = huaweicloud_elb_listener.for_a_standby.id
  members {
    protocol_port = 3306
  }
}

data "huaweicloud_elb_loadbalancers" "for_the_web" {}

resource "huaweicloud_elb_listener" "for_the_web" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.for_the_web.loadbalancers[0].id
  protocol        = "TCP"
  protocol_port   = 443
}

resource "huaweicloud_elb_pool" "for_the_web" {
  protocol    = "TCP"
  listener_id = huaweicloud_elb_listener.for_the_web.id
}

resource "huaweicloud_as_group" "for_the_web" {
  lbaas_listeners {
    pool_id       = huaweicloud_elb_pool.for_the_web.id
    protocol_port = 443
  }
}

resource "huaweicloud_elb_listener_copy" "for_the_web" {
  loadbalancer_id = data.huaweicloud_elb_loadbalancers.for_the_web.loadbalancers[0].id
  listener_id     = huaweicloud_elb_listener.for_the_web.id
  protocol_port   = 8443
}

resource "huaweicloud_elb_loadbalancer_copy" "ipv6" {
  ipv6_bandwidth_id = "bandwidth"
}

# expect: fail
resource "huaweicloud_elb_listener" "ipv6" {
  loadbalancer_id = huaweicloud_elb_loadbalancer_copy.ipv6.id
  protocol        = "TCP"
  protocol_port   = 22
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "on_a_copy" {
  loadbalancer_id = huaweicloud_elb_loadbalancer_copy.cloned.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 3389
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "list_left_off" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 22
  access_policy   = "white"
  ip_group        = huaweicloud_elb_ipgroup.office.id
}

resource "huaweicloud_elb_listener_copy" "list_on" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 22
  access_policy   = "white"
  ip_group        = huaweicloud_elb_ipgroup.office.id
  ip_group_enable = "true"
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "own_pool" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.original.id
  protocol_port   = 2225
  default_pool_id = huaweicloud_elb_pool.of_a_copy.id
}

resource "huaweicloud_elb_pool" "of_a_copy" {
  protocol = "TCP"
}

resource "huaweicloud_elb_member" "of_a_copy" {
  pool_id       = huaweicloud_elb_pool.of_a_copy.id
  protocol_port = 22
}

resource "huaweicloud_elb_listener" "inner" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.private.id
  protocol        = "TCP"
  protocol_port   = 13306
}

resource "huaweicloud_elb_listener_copy" "of_inner" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.outer.id
  listener_id     = huaweicloud_elb_listener.inner.id
  protocol_port   = 13306
}

# expect: fail
resource "huaweicloud_elb_active_standby_pool" "behind_a_copy" {
  protocol    = "TCP"
  listener_id = huaweicloud_elb_listener.inner.id
  members {
    protocol_port = 3306
  }
}

variable "port" {}

resource "huaweicloud_elb_listener" "any_private_port" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.private.id
  protocol        = "TCP"
  protocol_port   = var.port
}
