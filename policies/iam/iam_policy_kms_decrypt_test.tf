variable "policy" {}

# expect: fail
resource "huaweicloud_identity_role" "no_resource" {
  name        = "no-resource"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["kms:dek:decrypt"] }]
  })
}

# expect: fail
resource "huaweicloud_identity_role" "wildcard_action" {
  name        = "wildcard-action"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["kms:*:*"], Resource = ["KMS:*:*:KeyId:*"] }]
  })
}

# expect: fail
resource "huaweicloud_identityv5_policy" "star" {
  name = "star"
  policy_document = jsonencode({
    Version   = "5.0"
    Statement = [{ Effect = "Allow", Action = ["kms:cmk:decryptDataKey"], Resource = "*" }]
  })
}

resource "huaweicloud_identity_role" "one_key" {
  name        = "one-key"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Resource = ["KMS:*:*:KeyId:0d0466b0"] }]
  })
}

resource "huaweicloud_identityv5_policy" "tagged_keys" {
  name = "tagged-keys"
  policy_document = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["kms:cmk:decryptData"]
      Condition = { StringEquals = { "g:ResourceTag/team" = ["web"] } }
    }]
  })
}

resource "huaweicloud_identity_role" "listing" {
  name        = "listing"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Allow", Action = ["kms:cmk:list"] }]
  })
}

resource "huaweicloud_identity_role" "denial" {
  name        = "denial"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version   = "1.1"
    Statement = [{ Effect = "Deny", Action = ["kms:*:*"] }]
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
resource "huaweicloud_identity_role" "null_resource" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Resource = null }] })
}

# expect: fail
resource "huaweicloud_identity_role" "null_tag" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Condition = { StringEquals = { "g:ResourceTag/a" = null } } }] })
}

# expect: fail
resource "huaweicloud_identity_role" "all_but_a_tag" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Condition = { StringNotEquals = { "g:ResourceTag/a" = ["b"] } } }] })
}

# expect: fail
resource "huaweicloud_identity_role" "no_last_colon" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Resource = ["KMS:*:*:KeyId*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "any_alias" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["kms:cmk:decrypt"], Condition = { StringMatch = { "kms:RequestAlias" = ["alias/*"] } } }] })
}
