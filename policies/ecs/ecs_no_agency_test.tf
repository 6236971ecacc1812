variable "agency" {}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_compute_instance" "empty" {
  name        = "empty"
  agency_name = ""
}

resource "huaweicloud_compute_instance" "named" {
  name        = "named"
  agency_name = "web"
}

resource "huaweicloud_compute_instance" "given" {
  name        = "given"
  agency_name = var.agency
}
