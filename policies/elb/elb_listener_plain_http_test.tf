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
