variable "policy" {}

# expect: fail
resource "huaweicloud_identity_role" "three_parts" {
  name        = "three-parts"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["ecs:*:*", "evs:*:*"] }]
  })
}

# expect: fail
resource "huaweicloud_identityv5_policy" "two_parts" {
  name = "two-parts"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", Action = "OBS:*" }]
  })
}

resource "huaweicloud_identity_role" "one_resource_type" {
  name        = "one-resource-type"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["ecs:cloudServers:*"] }]
  })
}

resource "huaweicloud_identity_role" "read_only" {
  name        = "read-only"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["ecs:*:get*"] }]
  })
}

resource "huaweicloud_identity_role" "denial" {
  name        = "denial"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Deny", Action = ["ecs:*:*"] }]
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
resource "huaweicloud_identity_role" "end_of_a_name" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*am:*:*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "no_colon" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["iam*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "one_or_more" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["ecs:*:?*"] }] })
}
