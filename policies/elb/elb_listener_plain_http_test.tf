variable "protocol" {}

resource "huaweicloud_elb_listener" "secure" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
}

resource "huaweicloud_elb_listener" "tcp" {
  loadbalancer_id = "lb"
  protocol        = "TCP"
}

# expect: fail
resource "huaweicloud_elb_listener" "plain" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
}

# expect: fail
resource "huaweicloud_lb_listener_v2" "old_name" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
  protocol_port   = 80
}

resource "huaweicloud_elb_listener" "redirected" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
}

resource "huaweicloud_elb_l7policy" "redirected" {
  listener_id          = huaweicloud_elb_listener.redirected.id
  action               = "REDIRECT_TO_LISTENER"
  redirect_listener_id = huaweicloud_elb_listener.secure.id
}

resource "huaweicloud_elb_listener" "sent_to_url" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
}

resource "huaweicloud_elb_l7policy" "sent_to_url" {
  listener_id = huaweicloud_elb_listener.sent_to_url.id
  action      = "REDIRECT_TO_URL"
  redirect_url_config {
    protocol    = "HTTPS"
    status_code = "301"
  }
}

# expect: fail
resource "huaweicloud_elb_listener" "forwarded" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
}

resource "huaweicloud_elb_l7policy" "action_omitted" {
  listener_id      = huaweicloud_elb_listener.forwarded.id
  redirect_pool_id = "pool"
}

resource "huaweicloud_lb_listener" "shared" {
  loadbalancer_id = "lb"
  protocol        = "HTTP"
  protocol_port   = 80
}

resource "huaweicloud_lb_l7policy" "shared" {
  listener_id          = huaweicloud_lb_listener.shared.id
  action               = "REDIRECT_TO_LISTENER"
  redirect_listener_id = "secure"
}

# expect: unknown
resource "huaweicloud_elb_listener" "undecided" {
  loadbalancer_id = "lb"
  protocol        = var.protocol
}

# expect: fail
resource "huaweicloud_elb_listener" "one_path" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "one_path" {
  listener_id = huaweicloud_elb_listener.one_path.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_elb_l7rule" "one_path" {
  l7policy_id  = huaweicloud_elb_l7policy.one_path.id
  type         = "PATH"
  compare_type = "EQUAL_TO"
  value        = "/login"
}

# expect: fail
resource "huaweicloud_lb_listener" "one_folder" {
  protocol = "HTTP"
}

resource "huaweicloud_lb_l7policy" "one_folder" {
  listener_id = huaweicloud_lb_listener.one_folder.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_lb_l7rule" "one_folder" {
  l7policy_id  = huaweicloud_lb_l7policy.one_folder.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  value        = "/shop"
}

resource "huaweicloud_elb_listener" "every_path" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "every_path" {
  listener_id = huaweicloud_elb_listener.every_path.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_elb_l7rule" "every_path" {
  l7policy_id  = huaweicloud_elb_l7policy.every_path.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  value        = "/"
}

resource "huaweicloud_lb_listener" "any_path" {
  protocol = "HTTP"
}

resource "huaweicloud_lb_l7policy" "any_path" {
  listener_id = huaweicloud_lb_listener.any_path.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_lb_l7rule" "any_path" {
  l7policy_id  = huaweicloud_lb_l7policy.any_path.id
  type         = "PATH"
  compare_type = "REGEX"
  value        = "^/.*$"
}

resource "huaweicloud_elb_listener" "by_condition" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "by_condition" {
  listener_id = huaweicloud_elb_listener.by_condition.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_elb_l7rule" "by_condition" {
  l7policy_id  = huaweicloud_elb_l7policy.by_condition.id
  type         = "PATH"
  compare_type = "STARTS_WITH"
  conditions {
    value = "/"
  }
}

resource "huaweicloud_elb_listener" "overtaken" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "overtaken_redirect" {
  listener_id = huaweicloud_elb_listener.overtaken.id
  action      = "REDIRECT_TO_URL"
  priority    = 20
  redirect_url_config {
    protocol = "HTTPS"
  }
}

# expect: fail
resource "huaweicloud_elb_l7policy" "overtaken_pool" {
  listener_id = huaweicloud_elb_listener.overtaken.id
  action      = "REDIRECT_TO_POOL"
  priority    = 1
}

resource "huaweicloud_elb_listener" "redirected_first" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "redirected_first_redirect" {
  listener_id = huaweicloud_elb_listener.redirected_first.id
  action      = "REDIRECT_TO_URL"
  priority    = 20
  redirect_url_config {
    protocol = "HTTPS"
  }
}

resource "huaweicloud_elb_l7policy" "redirected_first_pool" {
  listener_id = huaweicloud_elb_listener.redirected_first.id
  action      = "REDIRECT_TO_POOL"
  priority    = 30
}

resource "huaweicloud_elb_listener" "unranked" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "unranked_redirect" {
  listener_id = huaweicloud_elb_listener.unranked.id
  action      = "REDIRECT_TO_URL"
  redirect_url_config {
    protocol = "HTTPS"
  }
}

# expect: fail
resource "huaweicloud_elb_l7policy" "unranked_pool" {
  listener_id = huaweicloud_elb_listener.unranked.id
  action      = "REDIRECT_TO_POOL"
  priority    = 1
}

resource "huaweicloud_elb_listener" "ranked_zero" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "ranked_zero_redirect" {
  listener_id = huaweicloud_elb_listener.ranked_zero.id
  action      = "REDIRECT_TO_URL"
  priority    = 0
  redirect_url_config {
    protocol = "HTTPS"
  }
}

# expect: fail
resource "huaweicloud_elb_l7policy" "ranked_zero_pool" {
  listener_id = huaweicloud_elb_listener.ranked_zero.id
  action      = "REDIRECT_TO_POOL"
  priority    = 1
}

resource "huaweicloud_elb_listener" "late_listener" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "late_listener_redirect" {
  listener_id = huaweicloud_elb_listener.late_listener.id
  action      = "REDIRECT_TO_LISTENER"
  priority    = 20
}

# expect: fail
resource "huaweicloud_elb_l7policy" "late_listener_pool" {
  listener_id = huaweicloud_elb_listener.late_listener.id
  action      = "REDIRECT_TO_POOL"
  priority    = 1
}

resource "huaweicloud_elb_listener" "unranked_listener" {
  protocol = "HTTP"
}

resource "huaweicloud_elb_l7policy" "unranked_listener_redirect" {
  listener_id = huaweicloud_elb_listener.unranked_listener.id
  action      = "REDIRECT_TO_LISTENER"
}

resource "huaweicloud_elb_l7policy" "unranked_listener_pool" {
  listener_id = huaweicloud_elb_listener.unranked_listener.id
  action      = "REDIRECT_TO_POOL"
  priority    = 1
}
