data "huaweicloud_identity_role" "admin" {
  display_name = "Security Administrator"
}

data "huaweicloud_identity_role" "reader" {
  name = "readonly"
}

# expect: fail
resource "huaweicloud_identity_user_role_assignment" "admin" {
  role_id = data.huaweicloud_identity_role.admin.id
}

resource "huaweicloud_identity_user_role_assignment" "reader" {
  role_id = data.huaweicloud_identity_role.reader.id
}

# expect: fail
resource "huaweicloud_identityv5_policy_user_attach" "admin" {
  policy_id = "AdministratorAccessPolicy"
}

resource "huaweicloud_identityv5_policy" "own" {
  name = "own"
}

resource "huaweicloud_identityv5_policy_user_attach" "own" {
  policy_id = huaweicloud_identityv5_policy.own.id
}

data "huaweicloud_identity_group" "admin" {
  name = "admin"
}

data "huaweicloud_identity_group" "developers" {
  name = "developers"
}

# expect: fail
resource "huaweicloud_identity_group_membership" "admin" {
  group = data.huaweicloud_identity_group.admin.id
}

resource "huaweicloud_identity_group_membership" "developers" {
  group = data.huaweicloud_identity_group.developers.id
}
