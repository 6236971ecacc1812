variable "cascade" {}

resource "huaweicloud_evs_volume" "omitted" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_evs_volume" "off" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  cascade           = false
}

# expect: fail
resource "huaweicloud_evs_volume" "on" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  cascade           = true
}

# expect: unknown
resource "huaweicloud_evs_volume" "undecided" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  cascade           = var.cascade
}

# expect: fail
resource "huaweicloud_evsv3_volume" "cascades" {
  cascade = true
}
