variable "policy" {}

# expect: fail
resource "huaweicloud_identity_trust_agency" "anyone" {
  name         = "anyone"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = "*"
    }]
  })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "any_account" {
  name         = "any-account"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = { IAM = ["*"] }
    }]
  })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "anyone_over_tls" {
  name         = "anyone-over-tls"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = { IAM = ["*"] }
      Condition = { Bool = { "g:SecureTransport" = ["true"] } }
    }]
  })
}

resource "huaweicloud_identity_trust_agency" "organization" {
  name         = "organization"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = { IAM = ["*"] }
      Condition = { StringEquals = { "g:PrincipalOrgId" = ["o-example"] } }
    }]
  })
}

resource "huaweicloud_identity_trust_agency" "external_id" {
  name         = "external-id"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = { IAM = ["*"] }
      Condition = { StringEquals = { "sts:ExternalId" = ["agreed"] } }
    }]
  })
}

resource "huaweicloud_identity_trust_agency" "service" {
  name         = "service"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Allow"
      Action    = ["sts:agencies:assume"]
      Principal = { Service = ["service.ECS"] }
    }]
  })
}

resource "huaweicloud_identity_trust_agency" "denial" {
  name         = "denial"
  policy_names = ["ReadOnly"]
  trust_policy = jsonencode({
    Version = "5.0"
    Statement = [{
      Effect    = "Deny"
      Action    = ["sts:agencies:assume"]
      Principal = "*"
    }]
  })
}

# expect: unknown
resource "huaweicloud_identity_trust_agency" "undecided" {
  name         = "undecided"
  policy_names = ["ReadOnly"]
  trust_policy = var.policy
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "any_accounts_user" {
  trust_policy = jsonencode({ Statement = [{
    Effect    = "Allow", Principal = { IAM = ["*"] }, Action = ["sts:agencies:assume"]
    Condition = { StringMatch = { "g:PrincipalUrn" = ["iam::*:user:*"] } }
  }] })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "by_name" {
  trust_policy = jsonencode({ Statement = [{
    Effect    = "Allow", Principal = { IAM = ["*"] }, Action = ["sts:agencies:assume"]
    Condition = { StringEquals = { "g:UserName" = ["deploy"] } }
  }] })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "by_tag" {
  trust_policy = jsonencode({ Statement = [{
    Effect    = "Allow", Principal = { IAM = ["*"] }, Action = ["sts:agencies:assume"]
    Condition = { StringEquals = { "g:PrincipalTag/team" = ["deploy"] } }
  }] })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "root_of_any_account" {
  trust_policy = jsonencode({ Statement = [{ Effect = "Allow", Principal = { IAM = ["iam::*:root"] } }] })
}

# expect: fail
resource "huaweicloud_identity_trust_agency" "any_organization" {
  trust_policy = jsonencode({ Statement = [{
    Effect = "Allow", Principal = { IAM = ["*"] }, Condition = { StringMatch = { "g:PrincipalOrgId" = "o-*" } }
  }] })
}
