# parameter: allowed_regions = ["cn-north-4", "cn-east-3"]

variable "region" {}

# expect: fail
provider "huaweicloud" {}

provider "huaweicloud" {
  alias  = "allowed"
  region = "cn-east-3"
}

# expect: fail
provider "huaweicloud" {
  alias  = "abroad"
  region = "ap-southeast-1"
}

# expect: unknown
provider "huaweicloud" {
  alias  = "undecided"
  region = var.region
}

resource "huaweicloud_vpc" "inherits" {
  name = "inherits"
  cidr = "10.0.0.0/16"
}

resource "huaweicloud_vpc" "allowed" {
  name   = "allowed"
  cidr   = "10.0.0.0/16"
  region = "cn-north-4"
}

# expect: fail
resource "huaweicloud_vpc" "overrides" {
  name   = "overrides"
  cidr   = "10.0.0.0/16"
  region = "ap-southeast-1"
}

# expect: unknown
resource "huaweicloud_vpc" "undecided" {
  name   = "undecided"
  cidr   = "10.0.0.0/16"
  region = var.region
}
