variable "enabled" {}

resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
  network {
    uuid = "subnet"
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "off" {
  name = "off"
  network {
    uuid              = "subnet"
    source_dest_check = false
  }
}

# expect: fail
resource "huaweicloud_compute_interface_attach" "off" {
  instance_id       = "server"
  source_dest_check = false
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name = "undecided"
  network {
    uuid              = "subnet"
    source_dest_check = var.enabled
  }
}
