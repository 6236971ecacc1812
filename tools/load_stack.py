"""The load test's stack of 20 resources, and the policies that judge it."""

from string import Template

TIERS = ("gold", "silver")

TEAM_POLICY = """package team

deny_public contains {"resource": r.address, "path": ["acl"], "message": message} if {
	some r in input.resources.huaweicloud_obs_bucket
	r.values.acl == "public-read"
	message := sprintf("Bucket %s is public", [r.values.bucket])
}

deny_tier contains {"resource": r.address, "message": "Revision REVISION retires TIER"} if {
	some r in input.resources.huaweicloud_kms_key
	r.values.tags.tier == "TIER"
}
"""

TRIVY_POLICY = """# METADATA
# title: Buckets are private
# schemas:
#   - input: schema["terraform-raw"]
# custom:
#   id: USER-0001
#   severity: HIGH
#   input:
#     selector:
#       - type: terraform-raw
package user.acl

import rego.v1

deny contains found if {
	some block in input.modules[_].blocks
	block.type == "huaweicloud_obs_bucket"
	block.attributes.acl.value == "public-read"
	found := result.new(sprintf("Bucket %s is public", [block.attributes.bucket.value]), block)
}
"""


class _Text(Template):
    delimiter = "@"


_SHARED = _Text("""
provider "huaweicloud" {
  region = "cn-north-4"
}

variable "name" {
  default = "shop-@number"
}

variable "first_acl" {
  default = "@acl"
}

locals {
  tags = { owner = "storefront", tier = "@tier" }
}

resource "huaweicloud_kms_key" "data" {
  key_alias        = var.name
  rotation_enabled = true
  pending_days     = "30"
  tags             = local.tags
}

resource "huaweicloud_networking_secgroup" "web" {
  name                 = var.name
  delete_default_rules = true
}
""")

_BUCKET = _Text("""
resource "huaweicloud_obs_bucket" "b@index" {
  bucket     = format("%s-%d", var.name, @index)
  acl        = @acl
  encryption = true
  kms_key_id = huaweicloud_kms_key.data.id
  versioning = true
  multi_az   = true
  tags       = merge(local.tags, { index = "@index" })

  policy = jsonencode({
    Statement = [{
      Effect    = "Deny"
      Principal = { ID = "*" }
      Action    = "*"
      Resource  = ["${var.name}-@index", "${var.name}-@index/*"]
      Condition = { Bool = { "g:SecureTransport" = "false" } }
    }]
  })

  logging {
    target_bucket = "shop-access-logs"
    agency        = "obs-logging"
  }
}
""")

_SERVER = _Text("""
resource "huaweicloud_networking_secgroup_rule" "in@index" {
  security_group_id = huaweicloud_networking_secgroup.web.id
  description       = "HTTPS from office @index"
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = "443"
  remote_ip_prefix  = cidrsubnet("10.8.0.0/16", 8, @index)
}

resource "huaweicloud_compute_instance" "web@index" {
  name                   = "${var.name}-@index"
  image_name             = "Ubuntu 22.04 server 64bit"
  flavor_id              = "s6.large.2"
  key_pair               = "operations"
  agency_name            = "web-server"
  agent_list             = "ces,hss"
  system_disk_kms_key_id = huaweicloud_kms_key.data.id
  security_group_ids     = [huaweicloud_networking_secgroup.web.id]
  tags                   = local.tags

  network {
    uuid = "0a1b2c3d-0000-4000-8000-000000000001"
  }
}
""")


def stack(number: int, tier: str, is_public: bool) -> str:
    """A key, a security group, ten buckets, four rules and four servers. The first bucket may be public."""
    shared = _SHARED.substitute(number=number, tier=tier, acl="public-read" if is_public else "private")
    buckets = (_BUCKET.substitute(index=i, acl='"private"' if i else "var.first_acl") for i in range(10))
    return "".join([shared, *buckets, *(_SERVER.substitute(index=index) for index in range(4))])
