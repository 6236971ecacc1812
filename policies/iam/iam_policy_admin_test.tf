variable "policy" {}

# expect: fail
resource "huaweicloud_identity_role" "no_resource" {
  name        = "no-resource"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["*:*:*"] }]
  })
}

# expect: fail
resource "huaweicloud_identity_role" "second_statement" {
  name        = "second-statement"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version = "1.1"
    Statement = [
      { Effect = "Allow", Action = ["ecs:*:list*"] },
      { Effect = "Allow", Action = "*:*" },
    ]
  })
}

# expect: fail
resource "huaweicloud_identityv5_policy" "star" {
  name = "star"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", Action = ["*"], Resource = ["*"] }]
  })
}

# expect: fail
resource "huaweicloud_identity_policy" "old_name" {
  name = "old-name"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", Action = ["*"] }]
  })
}

resource "huaweicloud_identity_role" "denial" {
  name        = "denial"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Deny", Action = ["*:*:*"] }]
  })
}

resource "huaweicloud_identity_role" "read_only" {
  name        = "read-only"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["*:*:get*", "*:*:list*"] }]
  })
}

resource "huaweicloud_identity_role" "one_service" {
  name        = "one-service"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["ecs:*:*"] }]
  })
}

# expect: unknown
resource "huaweicloud_identity_role" "undecided" {
  name        = "undecided"
  description = "Custom"
  type        = "AX"
  policy      = var.policy
}

# expect: fail
resource "huaweicloud_identitycenter_custom_role_attachment" "everything" {
  custom_role = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*:*:*"] }] })
}
