variable "endpoint" {}

provider "huaweicloud" {
  region = "cn-north-4"
}

# expect: fail
provider "huaweicloud" {
  alias = "override"
  endpoints = {
    ecs = "http://ecs.example.com"
  }
}

provider "huaweicloud" {
  alias = "secure_overrides"
  endpoints = {
    evs = "https://evs.example.com"
    vpc = "vpc.example.com"
  }
}

# expect: fail
provider "huaweicloud" {
  alias    = "login"
  auth_url = "HTTP://iam.example.com/v3"
}

provider "huaweicloud" {
  alias    = "secure"
  auth_url = "https://iam.example.com/v3"
}

# expect: unknown
provider "huaweicloud" {
  alias     = "undecided"
  endpoints = { ecs = var.endpoint }
}
