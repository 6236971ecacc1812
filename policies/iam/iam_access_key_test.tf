variable "pgp_key" {}

resource "huaweicloud_identity_user" "machine" {
  name = "machine"
}

# expect: fail
resource "huaweicloud_identity_access_key" "encrypted" {
  user_id = huaweicloud_identity_user.machine.id
  pgp_key = var.pgp_key
}

# expect: fail
resource "huaweicloud_identityv5_access_key" "plain" {
  user_id = "user"
}

resource "huaweicloud_identity_access_key" "switched_off" {
  count   = 0
  user_id = "user"
}
