variable "policy" {}

# expect: fail
resource "huaweicloud_identityv5_policy" "all_but" {
  name = "all-but"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", NotAction = ["iam:*:*"] }]
  })
}

resource "huaweicloud_identityv5_policy" "denial" {
  name = "denial"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Deny", NotAction = ["ecs:*:*"] }]
  })
}

resource "huaweicloud_identityv5_policy" "listed" {
  name = "listed"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", Action = ["ecs:cloudServers:list"] }]
  })
}

# expect: unknown
resource "huaweicloud_identityv5_policy" "undecided" {
  name            = "undecided"
  policy_document = var.policy
}

resource "huaweicloud_identity_role" "null_not_action" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["ecs:*:get"], NotAction = null }] })
}
