variable "group_id" {}

variable "enabled" {}

# expect: fail
resource "huaweicloud_elb_listener" "omitted" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
}

# expect: fail
resource "huaweicloud_elb_listener" "deny_list" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
  access_policy   = "black"
  ip_group        = "group"
}

resource "huaweicloud_elb_listener" "listed" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
  access_policy   = "white"
  ip_group        = var.group_id
}

# expect: fail
resource "huaweicloud_elb_listener" "switched_off" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
  access_policy   = "white"
  ip_group        = var.group_id
  ip_group_enable = false
}

# expect: unknown
resource "huaweicloud_elb_listener" "undecided" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
  access_policy   = "white"
  ip_group        = var.group_id
  ip_group_enable = var.enabled
}

resource "huaweicloud_lb_listener" "listed" {
  loadbalancer_id = "lb"
  protocol_port   = 443
  protocol        = "TCP"
}

resource "huaweicloud_lb_whitelist" "listed" {
  listener_id      = huaweicloud_lb_listener.listed.id
  enable_whitelist = true
  whitelist        = "10.0.0.0/8"
}

# expect: fail
resource "huaweicloud_lb_listener" "list_unused" {
  loadbalancer_id = "lb"
  protocol_port   = 443
  protocol        = "TCP"
}

resource "huaweicloud_lb_whitelist" "unused" {
  listener_id = huaweicloud_lb_listener.list_unused.id
  whitelist   = "10.0.0.0/8"
}
