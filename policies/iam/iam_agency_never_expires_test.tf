variable "account" {}

# expect: fail
resource "huaweicloud_identity_agency" "omitted" {
  name                  = "omitted"
  delegated_domain_name = "partner"
}

# expect: fail
resource "huaweicloud_identity_agency" "forever" {
  name                  = "forever"
  delegated_domain_name = "partner"
  duration              = "FOREVER"
}

resource "huaweicloud_identity_agency" "days" {
  name                  = "days"
  delegated_domain_name = "partner"
  duration              = 90
}

resource "huaweicloud_identity_agency" "service" {
  name                  = "service"
  delegated_domain_name = "op_svc_ecs"
}

resource "huaweicloud_identity_agency" "service_argument" {
  name                   = "service-argument"
  delegated_service_name = "op_svc_ecs"
}

# expect: unknown
resource "huaweicloud_identity_agency" "undecided" {
  name                  = "undecided"
  delegated_domain_name = var.account
}
