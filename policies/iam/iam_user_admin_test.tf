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

# expect: fail
resource "huaweicloud_identity_provider_conversion" "federated_admin" {
  conversion_rules {
    local {
      group = "admin"
    }
  }
}

# expect: fail
resource "huaweicloud_identity_provider_mapping" "federated_admin" {
  mapping_rules = jsonencode([{ local = [{ user = { name = "admin" } }, { group = { name = "admin" } }] }])
}

resource "huaweicloud_identity_provider_conversion" "federated_reader" {
  conversion_rules {
    local {
      group = "readers"
    }
  }
}

resource "huaweicloud_identity_provider_mapping" "federated_reader" {
  mapping_rules = jsonencode([{ local = [{ user = { name = "admin" } }, { group = { name = "readers" } }] }])
}

# expect: fail
resource "huaweicloud_identity_provider_mapping" "several_groups" {
  mapping_rules = jsonencode([{ local = [{ groups = jsonencode(["admin", "manager"]) }] }])
}

resource "huaweicloud_identity_provider_mapping" "other_groups" {
  mapping_rules = jsonencode([{ local = [{ groups = jsonencode(["db-admin", "manager"]) }] }])
}
