variable "port_id" {}

variable "groups" {}

data "huaweicloud_networking_secgroup" "default" {
  name = "default"
}

resource "huaweicloud_networking_secgroup" "web" {
  name = "web"
}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_instance" "empty" {
  name               = "empty"
  security_group_ids = []
}

# expect: fail
resource "huaweicloud_compute_instance" "by_name" {
  name            = "by-name"
  security_groups = ["web", "default"]
}

# expect: fail
resource "huaweicloud_compute_instance" "looked_up" {
  name               = "looked-up"
  security_group_ids = [data.huaweicloud_networking_secgroup.default.id]
}

resource "huaweicloud_compute_instance" "own_group" {
  name               = "own-group"
  security_group_ids = [huaweicloud_networking_secgroup.web.id]
}

resource "huaweicloud_compute_instance" "own_port" {
  name = "own-port"
  network {
    port = var.port_id
  }
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name            = "undecided"
  security_groups = var.groups
}
