# expect: fail
resource "huaweicloud_elb_loadbalancer" "omitted" {
  name              = "omitted"
  availability_zone = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "web" {
  name              = "web"
  availability_zone = ["cn-north-4a"]
}

resource "huaweicloud_elb_listener" "web" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.web.id
  protocol        = "HTTPS"
}

resource "huaweicloud_elb_loadbalancer" "network" {
  name              = "network"
  availability_zone = ["cn-north-4a"]
}

resource "huaweicloud_elb_listener" "network" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.network.id
  protocol        = "TCP"
}

resource "huaweicloud_elb_loadbalancer" "gateway" {
  name              = "gateway"
  availability_zone = ["cn-north-4a"]
  loadbalancer_type = "gateway"
}

resource "huaweicloud_elb_loadbalancer" "logged" {
  name              = "logged"
  availability_zone = ["cn-north-4a"]
}

resource "huaweicloud_elb_logtank" "logged" {
  loadbalancer_id = huaweicloud_elb_loadbalancer.logged.id
  log_group_id    = "group"
  log_topic_id    = "stream"
}
