# expect: fail
resource "huaweicloud_cse_microservice_engine" "open" {
  auth_type = "NONE"
}

resource "huaweicloud_cse_microservice_engine" "guarded" {
  auth_type = "RBAC"
}
