variable "tags" {}

# expect: fail
resource "huaweicloud_compute_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_compute_instance" "listed" {
  name = "listed"
}

resource "huaweicloud_cbr_vault" "listing" {
  name            = "listing"
  type            = "server"
  protection_type = "backup"
  size            = 100
  resources {
    server_id = huaweicloud_compute_instance.listed.id
  }
}

resource "huaweicloud_compute_instance" "tagged" {
  name = "tagged"
  tags = { backup = "daily" }
}

# expect: fail
resource "huaweicloud_compute_instance" "tagged_otherwise" {
  name = "tagged-otherwise"
  tags = { backup = "never" }
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name = "undecided"
  tags = var.tags
}

resource "huaweicloud_cbr_vault" "by_tag" {
  name            = "by-tag"
  type            = "server"
  protection_type = "backup"
  size            = 100
  auto_bind       = true
  bind_rules      = { backup = "daily" }
}

resource "huaweicloud_cbr_vault" "for_disks" {
  name            = "for-disks"
  protection_type = "backup"
  size            = 100
  type            = "disk"
  auto_bind       = true
}
