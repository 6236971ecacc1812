variable "role" {}

data "huaweicloud_identity_role" "tenant" {
  name = "te_admin"
}

data "huaweicloud_identity_role" "security" {
  display_name = "Security Administrator"
}

data "huaweicloud_identity_role" "guest" {
  name = "readonly"
}

# expect: unknown
data "huaweicloud_identity_role" "undecided" {
  name = var.role
}

# expect: fail
resource "huaweicloud_identity_group_role_assignment" "by_name" {
  group_id  = "group"
  domain_id = "account"
  role_id   = data.huaweicloud_identity_role.tenant.id
}

# expect: fail
resource "huaweicloud_identity_role_assignment" "old_name" {
  group_id  = "group"
  domain_id = "account"
  role_id   = data.huaweicloud_identity_role.security.id
}

resource "huaweicloud_identity_group_role_assignment" "guest" {
  group_id  = "group"
  domain_id = "account"
  role_id   = data.huaweicloud_identity_role.guest.id
}

resource "huaweicloud_identity_group_role_assignment" "undecided" {
  group_id  = "group"
  domain_id = "account"
  role_id   = data.huaweicloud_identity_role.undecided.id
}

# expect: fail
resource "huaweicloud_identityv5_policy_group_attach" "named" {
  policy_id = "AdministratorAccessPolicy"
}

resource "huaweicloud_identityv5_policy_group_attach" "narrow" {
  policy_id = "OBSFullAccessPolicy"
}

data "huaweicloud_identity_role" "full" {
  display_name = "FullAccess"
}

# expect: fail
resource "huaweicloud_identity_group_role_assignment" "full" {
  role_id = data.huaweicloud_identity_role.full.id
}

data "huaweicloud_identity_role" "full_by_name" {
  name = "system_all_1001"
}

# expect: fail
resource "huaweicloud_identity_group_role_assignment" "full_by_name" {
  role_id = data.huaweicloud_identity_role.full_by_name.id
}

data "huaweicloud_identity_role" "part_of_a_name" {
  display_name = "Tenant Admin"
}

# expect: fail
resource "huaweicloud_identity_group_role_assignment" "part_of_a_name" {
  role_id = data.huaweicloud_identity_role.part_of_a_name.id
}

resource "huaweicloud_identity_role" "imported" {
  name = "Tenant Administrator"
}

# expect: fail
resource "huaweicloud_identity_group_role_assignment" "imported" {
  role_id = huaweicloud_identity_role.imported.id
}

resource "huaweicloud_identityv5_policy" "imported" {
  name = "AdministratorAccessPolicy"
}

# expect: fail
resource "huaweicloud_identityv5_policy_group_attach" "imported" {
  policy_id = huaweicloud_identityv5_policy.imported.id
}
