variable "disabled" {}

# expect: fail
resource "huaweicloud_fgs_function" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_fgs_function" "allowed" {
  network_controller {
    disable_public_network = false
  }
}

resource "huaweicloud_fgs_function" "disabled" {
  network_controller {
    disable_public_network = true
  }
}

# expect: unknown
resource "huaweicloud_fgs_function" "undecided" {
  network_controller {
    disable_public_network = var.disabled
  }
}
