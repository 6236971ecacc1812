variable "security_authentication" {}

# expect: fail
resource "huaweicloud_apig_api" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_apig_api" "none" {
  security_authentication = "NONE"
}

resource "huaweicloud_apig_api" "app" {
  security_authentication = "APP"
}

resource "huaweicloud_apig_api" "iam" {
  security_authentication = "IAM"
}

resource "huaweicloud_apig_api" "authorizer" {
  security_authentication = "AUTHORIZER"
}

# expect: unknown
resource "huaweicloud_apig_api" "undecided" {
  security_authentication = var.security_authentication
}

# expect: fail
resource "huaweicloud_api_gateway_api" "shared" {
  auth_type = "NONE"
}

resource "huaweicloud_api_gateway_api" "signed" {
  auth_type = "APP"
}
