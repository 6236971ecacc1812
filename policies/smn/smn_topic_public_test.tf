variable "publishers" {}

resource "huaweicloud_smn_topic" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_smn_topic" "everyone" {
  users_publish_allowed = "*"
}

resource "huaweicloud_smn_topic" "one_account" {
  users_publish_allowed = "urn:csp:iam::0123:root"
}

# expect: fail
resource "huaweicloud_smn_topic_v2" "old_name" {
  access_policy = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { CSP = ["*"] }
    Action    = ["SMN:Publish"]
  }] })
}

# expect: fail
resource "huaweicloud_smn_topic_attributes" "everyone" {
  name = "access_policy"
  value = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { CSP = ["*"] }
    Action    = ["SMN:*"]
  }] })
}

resource "huaweicloud_smn_topic_attributes" "service" {
  name = "access_policy"
  value = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { Service = ["obs"] }
    Action    = ["SMN:Publish"]
  }] })
}

resource "huaweicloud_smn_topic_attributes" "query_only" {
  name = "access_policy"
  value = jsonencode({ Statement = [{
    Effect    = "Allow"
    Principal = { CSP = ["*"] }
    Action    = ["SMN:QueryTopicDetail"]
  }] })
}

resource "huaweicloud_smn_topic_attributes" "denial" {
  name = "access_policy"
  value = jsonencode({ Statement = [{
    Effect    = "Deny"
    Principal = { CSP = ["*"] }
    Action    = ["SMN:Publish"]
  }] })
}

# expect: unknown
resource "huaweicloud_smn_topic" "undecided" {
  users_publish_allowed = var.publishers
}

# expect: fail
resource "huaweicloud_smn_topic" "any_account" {
  users_publish_allowed = "urn:csp:iam::*:root"
}
