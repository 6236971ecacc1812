variable "insecure" {}

provider "huaweicloud" {
  region = "cn-north-4"
}

provider "huaweicloud" {
  alias    = "verifying"
  insecure = false
}

# expect: fail
provider "huaweicloud" {
  alias    = "insecure"
  insecure = true
}

# expect: fail
provider "huaweicloud" {
  alias    = "quoted"
  insecure = "true"
}

# expect: unknown
provider "huaweicloud" {
  alias    = "undecided"
  insecure = var.insecure
}
