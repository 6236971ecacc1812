variable "roles" {}

resource "huaweicloud_identity_agency" "omitted" {
  name                  = "omitted"
  delegated_domain_name = "partner"
}

# expect: fail
resource "huaweicloud_identity_agency" "as_a_sister_cloud_spells_it" {
  domain_roles = ["Full Access"]
}

# expect: fail
resource "huaweicloud_identity_agency" "everywhere" {
  name                  = "everywhere"
  delegated_domain_name = "partner"
  all_resources_roles   = ["Tenant Administrator"]
}

# expect: fail
resource "huaweicloud_identity_agency" "domain" {
  name                  = "domain"
  delegated_domain_name = "partner"
  domain_roles          = ["OBS ReadOnlyAccess", "Security Administrator"]
}

# expect: fail
resource "huaweicloud_identity_agency" "project" {
  name                  = "project"
  delegated_domain_name = "partner"
  project_role {
    project = "cn-north-4"
    roles   = ["Tenant Administrator"]
  }
}

# expect: fail
resource "huaweicloud_identity_agency" "enterprise_project" {
  name                  = "enterprise-project"
  delegated_domain_name = "partner"
  enterprise_project_roles {
    enterprise_project = "default"
    roles              = ["Tenant Administrator"]
  }
}

resource "huaweicloud_identity_agency" "guest" {
  name                  = "guest"
  delegated_domain_name = "partner"
  all_resources_roles   = ["Tenant Guest"]
}

# expect: unknown
resource "huaweicloud_identity_agency" "undecided" {
  name                  = "undecided"
  delegated_domain_name = "partner"
  domain_roles          = var.roles
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "admin" {
  policy_names = ["AdministratorAccessPolicy"]
}

resource "huaweicloud_identity_service_agency" "narrow" {
  policy_names = ["OBSFullAccessPolicy"]
}

# expect: fail
resource "huaweicloud_identityv5_policy_agency_attach" "admin" {
  policy_id = "IAMFullAccessPolicy"
}

# expect: unknown
data "huaweicloud_identityv5_policies" "system" {
  policy_type = "system"
}

data "huaweicloud_identityv5_policies" "custom" {
  policy_type = "custom"
}

# expect: unknown
resource "huaweicloud_identityv5_policy_agency_attach" "picked" {
  policy_id = data.huaweicloud_identityv5_policies.system.policies[0].policy_id
}

resource "huaweicloud_identityv5_policy_agency_attach" "picked_custom" {
  policy_id = data.huaweicloud_identityv5_policies.custom.policies[0].policy_id
}
