# expect: fail
resource "huaweicloud_organizations_policy" "everything" {
  type    = "service_control_policy"
  content = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*"] }] })
}

resource "huaweicloud_organizations_policy" "allow_list" {
  type    = "service_control_policy"
  content = jsonencode({ Statement = [{ Effect = "Allow", Action = ["ecs:*:*"] }] })
}

resource "huaweicloud_organizations_policy" "guardrail" {
  type    = "service_control_policy"
  content = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*"] }, { Effect = "Deny", Action = ["cts:*:*"] }] })
}

# expect: fail
resource "huaweicloud_organizations_policy" "empty_denial" {
  type    = "service_control_policy"
  content = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*"] }, { Effect = "Deny", Action = [] }] })
}
