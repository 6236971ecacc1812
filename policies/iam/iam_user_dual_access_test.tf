variable "access" {}

# expect: fail
resource "huaweicloud_identity_user" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_identity_user" "both" {
  name        = "both"
  access_type = "default"
}

resource "huaweicloud_identity_user" "person" {
  name        = "person"
  access_type = "console"
}

resource "huaweicloud_identity_user" "machine" {
  name        = "machine"
  access_type = "programmatic"
}

# expect: unknown
resource "huaweicloud_identity_user" "undecided" {
  name        = "undecided"
  access_type = var.access
}
