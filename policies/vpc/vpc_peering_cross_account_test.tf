# parameter: allowed_projects = ["partner"]

variable "peer" {}

resource "huaweicloud_vpc_peering_connection" "omitted" {
  name        = "omitted"
  vpc_id      = "ours"
  peer_vpc_id = "theirs"
}

resource "huaweicloud_vpc_peering_connection" "partner" {
  name           = "partner"
  vpc_id         = "ours"
  peer_vpc_id    = "theirs"
  peer_tenant_id = "partner"
}

# expect: fail
resource "huaweicloud_vpc_peering_connection" "stranger" {
  name           = "stranger"
  vpc_id         = "ours"
  peer_vpc_id    = "theirs"
  peer_tenant_id = "stranger"
}

# expect: unknown
resource "huaweicloud_vpc_peering_connection" "undecided" {
  name           = "undecided"
  vpc_id         = "ours"
  peer_vpc_id    = "theirs"
  peer_tenant_id = var.peer
}
