variable "accounts" {}

variable "approval" {}

resource "huaweicloud_vpcep_service" "omitted" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
}

# expect: fail
resource "huaweicloud_vpcep_service" "anyone" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = ["*"]
}

# expect: fail
resource "huaweicloud_vpcep_service" "unapproved" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = ["iam:domain::1234", "*"]
  approval    = false
}

# expect: fail
resource "huaweicloud_vpcep_service" "any_organization" {
  vpc_id                   = "vpc"
  port_id                  = "port"
  server_type              = "VM"
  organization_permissions = ["organizations:orgPath::*"]
}

resource "huaweicloud_vpcep_service" "approved" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = ["*"]
  approval    = true
}

resource "huaweicloud_vpcep_service" "named" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = ["iam:domain::1234"]
}

# expect: unknown
resource "huaweicloud_vpcep_service" "undecided" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = var.accounts
}

# expect: unknown
resource "huaweicloud_vpcep_service" "undecided_approval" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = ["*"]
  approval    = var.approval
}

resource "huaweicloud_vpcep_service" "approved_anyway" {
  vpc_id      = "vpc"
  port_id     = "port"
  server_type = "VM"
  permissions = var.accounts
  approval    = true
}

# expect: fail
resource "huaweicloud_apig_endpoint_whitelist" "everyone" {
  whitelists = ["iam:domain::*"]
}

resource "huaweicloud_apig_endpoint_whitelist" "partner" {
  whitelists = ["iam:domain::0a1b"]
}
