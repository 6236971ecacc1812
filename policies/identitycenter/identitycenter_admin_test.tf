data "huaweicloud_identity_role" "admin" {
  name = "te_admin"
}

data "huaweicloud_identity_role" "reader" {
  name = "readonly"
}

data "huaweicloud_identity_permissions" "everything" {
  name = "FullAccess"
}

# expect: fail
resource "huaweicloud_identitycenter_system_policy_attachment" "admin" {
  policy_ids = [data.huaweicloud_identity_role.admin.id]
}

# expect: fail
resource "huaweicloud_identitycenter_system_policy_attachment" "listed" {
  policy_ids = [data.huaweicloud_identity_permissions.everything.permissions[0].id]
}

resource "huaweicloud_identitycenter_system_policy_attachment" "reader" {
  policy_ids = [data.huaweicloud_identity_role.reader.id]
}

# expect: fail
resource "huaweicloud_identitycenter_system_identity_policy_attachment" "named" {
  policy_ids = ["AdministratorAccessPolicy"]
}

resource "huaweicloud_identitycenter_system_identity_policy_attachment" "narrow" {
  policy_ids = ["OBSFullAccessPolicy"]
}
