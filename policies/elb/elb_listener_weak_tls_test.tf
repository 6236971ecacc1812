variable "policy_id" {}

variable "policy" {}

# expect: fail
resource "huaweicloud_elb_listener" "omitted" {
  loadbalancer_id = "lb"
  protocol        = "HTTPS"
}

# expect: fail
resource "huaweicloud_elb_listener" "old" {
  loadbalancer_id    = "lb"
  protocol           = "HTTPS"
  tls_ciphers_policy = "tls-1-1"
}

# expect: fail
resource "huaweicloud_elb_listener" "old_and_new" {
  loadbalancer_id    = "lb"
  protocol           = "HTTPS"
  tls_ciphers_policy = "tls-1-0-with-1-3"
}

# expect: fail
resource "huaweicloud_lb_listener" "shared" {
  loadbalancer_id = "lb"
  protocol_port   = 443
  protocol        = "TERMINATED_HTTPS"
}

resource "huaweicloud_lb_listener" "shared_strict" {
  loadbalancer_id    = "lb"
  protocol_port      = 443
  protocol           = "TERMINATED_HTTPS"
  tls_ciphers_policy = "tls-1-2-strict"
}

resource "huaweicloud_elb_listener" "modern" {
  loadbalancer_id    = "lb"
  protocol           = "HTTPS"
  tls_ciphers_policy = "tls-1-2-fs-with-1-3"
}

resource "huaweicloud_elb_listener" "custom" {
  loadbalancer_id    = "lb"
  protocol           = "HTTPS"
  tls_ciphers_policy = "tls-1-0"
  security_policy_id = var.policy_id
}

resource "huaweicloud_elb_listener" "no_tls" {
  loadbalancer_id    = "lb"
  protocol           = "TCP"
  tls_ciphers_policy = var.policy
}

# expect: unknown
resource "huaweicloud_elb_listener" "undecided" {
  loadbalancer_id    = "lb"
  protocol           = "HTTPS"
  tls_ciphers_policy = var.policy
}

# expect: fail
resource "huaweicloud_elb_listener_copy" "old" {
  tls_ciphers_policy = "tls-1-0"
}

resource "huaweicloud_elb_listener_copy" "same" {}

# expect: fail
resource "huaweicloud_elb_listener_copy" "hybrid" {
  tls_ciphers_policy = "hybrid-policy-1-0"
}
