# expect: fail
resource "huaweicloud_elb_pool" "omitted" {
  protocol  = "HTTP"
  lb_method = "ROUND_ROBIN"
}

# expect: fail
resource "huaweicloud_lb_pool" "omitted" {
  protocol  = "HTTP"
  lb_method = "ROUND_ROBIN"
}

resource "huaweicloud_elb_pool" "checked" {
  protocol  = "HTTP"
  lb_method = "ROUND_ROBIN"
}

resource "huaweicloud_elb_monitor" "checked" {
  pool_id     = huaweicloud_elb_pool.checked.id
  protocol    = "HTTP"
  interval    = 10
  timeout     = 5
  max_retries = 3
}

# expect: fail
resource "huaweicloud_elb_pool" "paused" {
  protocol  = "HTTP"
  lb_method = "ROUND_ROBIN"
}

resource "huaweicloud_elb_monitor" "paused" {
  pool_id     = huaweicloud_elb_pool.paused.id
  enabled     = false
  protocol    = "HTTP"
  interval    = 10
  timeout     = 5
  max_retries = 3
}

resource "huaweicloud_lb_pool" "checked" {
  protocol  = "HTTP"
  lb_method = "ROUND_ROBIN"
}

resource "huaweicloud_lb_monitor_v2" "old_name" {
  pool_id     = huaweicloud_lb_pool.checked.id
  type        = "HTTP"
  delay       = 10
  timeout     = 5
  max_retries = 3
}
