# expect: fail
resource "huaweicloud_vpcep_endpoint" "gateway" {
  policy_statement = jsonencode([{ Effect = "Allow", Action = ["obs:*:*"], Resource = ["obs:*:*:*:*/*"] }])
}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "interface" {
  policy_document = jsonencode({ Statement = [{ Effect = "Allow", Action = ["*"], Resource = ["*"] }] })
}

resource "huaweicloud_vpcep_endpoint" "own_bucket" {
  policy_statement = jsonencode([{ Effect = "Allow", Action = ["obs:*:*"], Resource = ["obs:*:*:object:acme/*"] }])
}

resource "huaweicloud_vpcep_endpoint" "none" {}

# expect: fail
resource "huaweicloud_vpcep_endpoint" "null_resource" {
  policy_statement = jsonencode([{ Effect = "Allow", Action = ["*"], Resource = null }])
}
