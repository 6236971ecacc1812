# expect: fail
resource "huaweicloud_identity_group" "omitted" {
  name = "omitted"
}

resource "huaweicloud_identity_user" "member" {
  name = "member"
}

resource "huaweicloud_identity_group" "staffed" {
  name = "staffed"
}

resource "huaweicloud_identity_group_membership" "staffed" {
  group = huaweicloud_identity_group.staffed.id
  users = [huaweicloud_identity_user.member.id]
}

# expect: fail
resource "huaweicloud_identity_group" "emptied" {
  name = "emptied"
}

resource "huaweicloud_identity_group_membership" "emptied" {
  group = huaweicloud_identity_group.emptied.id
  users = []
}
