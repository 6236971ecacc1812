# expect: fail
resource "huaweicloud_identity_role" "grants" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:permissions:grantRoleToGroupOnProject"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "wildcard" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:credentials:*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "verb" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:*:update*"] }] })
}

# expect: fail
resource "huaweicloud_identityv5_policy" "attaches" {
  policy_document = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:users:attachPolicyV5"], Resource = ["*"] }] })
}

# expect: fail
resource "huaweicloud_identitycenter_custom_policy_attachment" "assumes" {
  custom_policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["sts:agencies:assume"], Resource = ["iam::*:agency:*"] }] })
}

resource "huaweicloud_identity_role" "one_agency" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:agencies:assume"], Resource = { uri = ["/iam/agencies/07805aca"] } }] })
}

resource "huaweicloud_identity_role" "reads" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:*:get*", "iam:users:listUsers"] }] })
}

resource "huaweicloud_identity_role" "denies" {
  policy = jsonencode({ Statement = [{ Effect = "Deny", Action = ["iam:roles:updateRole"] }] })
}

resource "huaweicloud_identity_role" "reported_elsewhere" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:*:*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "null_resource" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:agencies:assume"], Resource = null }] })
}

# expect: fail
resource "huaweicloud_identity_role" "blank_resource" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:agencies:assume"], Resource = [""] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "empty_resource" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:agencies:assume"], Resource = {} }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_type" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:*:grantRoleToGroupOnDomain"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_verb" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:permissions:*OnDomain"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_grantee" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:permissions:grant*OnProject"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_of_v5" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:users:*V5"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_service" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*:*:attachPolicyV5"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "grants_to_group" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:groups:grantRoleOnDomain"] }] })
}

resource "huaweicloud_identity_role" "reads_with_endings" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam:*:list*V5", "iam:permissions:check*OnDomain", "ecs:*:update*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "two_stars" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["sts:agencies:assume"], Resource = ["iam::*:agency:**"] }] })
}
