# parameter: required_tags = ["env", "owner"]

variable "owner" {}

variable "env" {}

variable "tags" {}

provider "huaweicloud" {
  region = "cn-north-4"
}

provider "huaweicloud" {
  alias        = "tagging"
  default_tags = { env = "prod", owner = var.owner }
}

provider "huaweicloud" {
  alias        = "half"
  default_tags = { env = "prod" }
}

# expect: fail
resource "huaweicloud_vpc" "omitted" {
  name = "omitted"
  cidr = "10.0.0.0/16"
}

# expect: fail
resource "huaweicloud_obs_bucket" "one_missing" {
  bucket = "one-missing"
  tags   = { env = var.env }
}

# expect: fail
resource "huaweicloud_vpc_v1" "old_name" {
  name = "old"
  cidr = "10.0.0.0/16"
  tags = { Env = "prod", Owner = "web" }
}

resource "huaweicloud_kms_key" "tagged" {
  key_alias = "tagged"
  tags      = { env = "", owner = var.owner }
}

# expect: unknown
resource "huaweicloud_vpc" "undecided" {
  name = "undecided"
  cidr = "10.0.0.0/16"
  tags = var.tags
}

resource "huaweicloud_vpc" "inherits" {
  name     = "inherits"
  cidr     = "10.0.0.0/16"
  provider = huaweicloud.tagging
}

resource "huaweicloud_vpc" "completes" {
  name     = "completes"
  cidr     = "10.0.0.0/16"
  provider = huaweicloud.half
  tags     = { owner = "web" }
}

# expect: fail
resource "huaweicloud_vpc" "inherits_half" {
  name     = "inherits-half"
  cidr     = "10.0.0.0/16"
  provider = huaweicloud.half
}

# expect: fail
resource "huaweicloud_obs_bucket_object" "inherits_nothing" {
  provider = huaweicloud.tagging
  bucket   = "data"
  key      = "index.html"
}

resource "huaweicloud_networking_secgroup_rule" "not_taggable" {
  security_group_id = "sg"
  direction         = "ingress"
  ethertype         = "IPv4"
}
