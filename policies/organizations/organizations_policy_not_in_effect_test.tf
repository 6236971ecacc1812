# expect: fail
resource "huaweicloud_organizations_policy" "loose" {
  type = "service_control_policy"
}

resource "huaweicloud_organizations_policy" "attached" {
  type = "service_control_policy"
}

resource "huaweicloud_organizations_policy_attach" "attached" {
  policy_id = huaweicloud_organizations_policy.attached.id
}

resource "huaweicloud_organizations_policy" "tags" {
  type = "tag_policy"
}

# expect: fail
resource "huaweicloud_organizations_organization" "tags_only" {
  enabled_policy_types = ["tag_policy"]
}

resource "huaweicloud_organizations_organization" "controlled" {
  enabled_policy_types = ["service_control_policy"]
}
