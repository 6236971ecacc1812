variable "server_id" {}

# expect: fail
resource "huaweicloud_evs_volume" "omitted" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_evs_volume" "created_on_server" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  server_id         = var.server_id
}

resource "huaweicloud_evs_volume" "attached" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_compute_volume_attach" "attached" {
  instance_id = var.server_id
  volume_id   = huaweicloud_evs_volume.attached.id
}

resource "huaweicloud_evs_volume" "on_bare_metal" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_bms_volume_attach" "attached" {
  server_id = var.server_id
  volume_id = huaweicloud_evs_volume.on_bare_metal.id
}
