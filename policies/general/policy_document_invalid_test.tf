variable "policy" {}

# expect: fail
resource "huaweicloud_obs_bucket" "trailing_comma" {
  bucket = "trailing-comma"
  policy = "{\"Statement\": [],}"
}

# expect: fail
resource "huaweicloud_obs_bucket_policy" "misspelt" {
  bucket = "data"
  policy = jsonencode({ Statements = [{ Effect = "Allow" }] })
}

# expect: fail
resource "huaweicloud_identity_role" "bare_list" {
  name        = "bare-list"
  description = "Custom"
  type        = "AX"
  policy      = jsonencode([{ Effect = "Allow", Action = ["*"] }])
}

# expect: fail
resource "huaweicloud_identity_policy" "old_name" {
  name            = "old-name"
  policy_document = jsonencode({ Version = "5.0", Statement = [] })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "no_effect" {
  name         = "no-effect"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({ Statement = [{ Principal = "*" }] })
}

# expect: fail
resource "huaweicloud_smn_topic" "text" {
  name          = "text"
  access_policy = jsonencode({ Statement = "everyone" })
}

# expect: fail
resource "huaweicloud_smn_topic_attributes" "encoded_twice" {
  topic_urn = "urn"
  name      = "access_policy"
  value     = jsonencode(jsonencode({ Statement = [{ Effect = "Allow" }] }))
}

resource "huaweicloud_obs_bucket" "omitted" {
  bucket = "omitted"
}

resource "huaweicloud_obs_bucket" "empty" {
  bucket = "empty"
  policy = ""
}

resource "huaweicloud_identity_role" "valid" {
  name        = "valid"
  description = "Custom"
  type        = "AX"
  policy = jsonencode({
    Version = "1.1"
    Statement = [
      { Effect = "Allow", Action = ["ecs:*:get*"] },
      { Effect = "Deny", Action = ["ecs:*:delete*"] },
    ]
  })
}

resource "huaweicloud_identityv5_policy" "single_statement" {
  name            = "single-statement"
  policy_document = jsonencode({ Statement = { Effect = "Allow", Action = "ecs:*:list" } })
}

# expect: unknown
resource "huaweicloud_identity_role" "undecided" {
  name        = "undecided"
  description = "Custom"
  type        = "AX"
  policy      = var.policy
}

# expect: fail
resource "huaweicloud_organizations_policy" "broken" {
  type    = "service_control_policy"
  content = "{"
}

resource "huaweicloud_organizations_policy" "tags" {
  type    = "tag_policy"
  content = "{\"tags\": {}}"
}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "broken" {
  policy_statement = "[{\"Effect\": \"Permit\"}]"
}

resource "huaweicloud_vpcep_endpoint" "statements" {
  policy_statement = "[{\"Effect\": \"Deny\"}]"
}

resource "huaweicloud_vpc" "main" {}

resource "huaweicloud_vpcep_endpoint" "with_id" {
  policy_statement = jsonencode([{ Effect = "Allow", Resource = ["obs:*:*:bucket:${huaweicloud_vpc.main.id}"] }])
}

# expect: fail
resource "huaweicloud_identity_role" "lower_case" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", action = ["*:*:*"] }] })
}

# expect: fail
resource "huaweicloud_identity_role" "second_list" {
  policy = jsonencode({ Statement = [{ Effect = "Deny" }], statement = [{ Effect = "Allow" }] })
}

resource "huaweicloud_identity_role" "unknown_resource" {
  policy = jsonencode({ Statement = [{ Effect = "Allow", Action = ["ecs:*:get"], Resource = [var.policy] }] })
}
