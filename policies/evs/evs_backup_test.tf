variable "tags" {}

# expect: fail
resource "huaweicloud_evs_volume" "omitted" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_evs_volume" "listed" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_cbr_vault" "listing" {
  name            = "listing"
  protection_type = "backup"
  size            = 100
  type            = "disk"
  resources {
    includes = [huaweicloud_evs_volume.listed.id]
  }
}

resource "huaweicloud_evs_volume" "tagged" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  tags              = { backup = "daily" }
}

# expect: unknown
resource "huaweicloud_evs_volume" "undecided" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  tags              = var.tags
}

resource "huaweicloud_cbr_vault" "by_tag" {
  name            = "by-tag"
  protection_type = "backup"
  size            = 100
  type            = "disk"
  auto_bind       = true
  bind_rules      = { backup = "daily" }
}

resource "huaweicloud_compute_instance" "server" {
  name = "server"
}

resource "huaweicloud_evs_volume" "attached" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
}

resource "huaweicloud_compute_volume_attach" "attached" {
  instance_id = huaweicloud_compute_instance.server.id
  volume_id   = huaweicloud_evs_volume.attached.id
}

resource "huaweicloud_evs_volume" "created_on_server" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  server_id         = huaweicloud_compute_instance.server.id
}

# expect: fail
resource "huaweicloud_evs_volume" "excluded" {
  availability_zone = "cn-north-4a"
  volume_type       = "SSD"
  server_id         = huaweicloud_compute_instance.server.id
}

resource "huaweicloud_cbr_vault" "for_server" {
  name            = "for-server"
  type            = "server"
  protection_type = "backup"
  size            = 100
  resources {
    server_id = huaweicloud_compute_instance.server.id
    excludes  = [huaweicloud_evs_volume.excluded.id]
  }
}

# expect: fail
resource "huaweicloud_evsv3_volume" "alone" {}
