variable "user_id" {}

# expect: fail
resource "huaweicloud_identity_user_role_assignment" "role" {
  user_id               = var.user_id
  role_id               = "role"
  enterprise_project_id = "0"
}

# expect: fail
resource "huaweicloud_identityv5_policy_user_attach" "policy" {
  user_id   = "user"
  policy_id = "policy"
}

resource "huaweicloud_identity_group_role_assignment" "group" {
  group_id  = "group"
  role_id   = "role"
  domain_id = "account"
}
