"""A repository as teams write them: modules, loops, templates, policy documents and a few unknown IDs."""

import random
from pathlib import Path

RESOURCES_PER_TEAM = 17  # 10 from the module, 7 from the team's own file
PUBLIC_EVERY = 5
VERSIONS = 'terraform {\n  required_providers { huaweicloud = { source = "huaweicloud/huaweicloud" } }\n}\n'
INIT = "#!/bin/sh\n%{ for port in ports ~}\nufw allow ${port}\n%{ endfor ~}\n"
ROOT = """provider "huaweicloud" { region = "cn-north-4" }
variable "env" {
  type    = string
  default = "prod"
  validation {
    condition     = can(regex("^(dev|prod)$", var.env))
    error_message = "Use dev or prod."
  }
}
locals { tags = { env = var.env, managed_by = "terraform" } }
"""
MODULE = """variable "net" { type = object({ name = string, cidr = string, tags = map(string) }) }
variable "ingress" { type = list(object({ port = number, from = optional(string, "10.0.0.0/8") })) }
resource "huaweicloud_vpc" "this" {
  name = "${var.net.name}-vpc"
  cidr = var.net.cidr
}
resource "huaweicloud_vpc_subnet" "tier" {
  for_each   = { for i, tier in ["web", "app", "db"] : tier => cidrsubnet(var.net.cidr, 4, i) }
  name       = format("%s-%s", var.net.name, each.key)
  cidr       = each.value
  gateway_ip = cidrhost(each.value, 1)
  vpc_id     = huaweicloud_vpc.this.id
}
resource "huaweicloud_networking_secgroup" "this" { name = var.net.name }
resource "huaweicloud_networking_secgroup_rule" "in" {
  for_each          = { for rule in var.ingress : tostring(rule.port) => rule if rule.port > 0 }
  security_group_id = huaweicloud_networking_secgroup.this.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  ports             = each.key
  remote_ip_prefix  = each.value.from
}
resource "huaweicloud_compute_instance" "app" {
  count              = 3
  name               = "${var.net.name}-${count.index + 1}"
  security_group_ids = [huaweicloud_networking_secgroup.this.id]
  user_data          = templatefile("${path.module}/init.tftpl", { ports = var.ingress[*].port })
  tags               = merge(var.net.tags, { role = count.index == 0 ? "leader" : "worker" })
  network { uuid = huaweicloud_vpc_subnet.tier["app"].id }
}
output "vpc_id" { value = huaweicloud_vpc.this.id }
"""
TEAM = """# Everything that TEAM owns. Ask them before changing a retention period.
locals { TEAM_tags = merge(local.tags, { owner = "TEAM" }) }
module "TEAM" {
  source  = "./modules/service"
  net     = { name = "TEAM-${var.env}", cidr = cidrsubnet("10.0.0.0/8", 10, INDEX), tags = local.TEAM_tags }
  ingress = [{ port = 443 }, { port = PORT, from = "SOURCE" }]
}
resource "huaweicloud_kms_key" "TEAM" {
  key_alias        = "TEAM-${var.env}"
  rotation_enabled = true # required by the audit
}
resource "huaweicloud_obs_bucket" "TEAM" {
  for_each   = toset(["assets", "data", "logs"])
  bucket     = lower(replace("TEAM-${var.env}-${each.key}", "_", "-"))
  acl        = each.key == "assets" ? "ACL" : "private"
  versioning = var.env == "prod" && each.key != "logs"
  encryption = true
  kms_key_id = huaweicloud_kms_key.TEAM.id
  tags       = { for key, value in local.TEAM_tags : key => lower(value) }
  dynamic "lifecycle_rule" {
    for_each = { tmp = 7, old = DAYS }
    content {
      name    = "expire-${lifecycle_rule.key}"
      enabled = true
      expiration { days = lifecycle_rule.value }
    }
  }
}
resource "huaweicloud_obs_bucket_policy" "TEAM" {
  for_each = huaweicloud_obs_bucket.TEAM
  bucket   = each.value.id
  policy = jsonencode({
    Statement = [{
      Effect    = "Allow"
      Principal = { ID = ["domain/0123456789abcdef:user/TEAM"] }
      Action    = [for verb in ["Get", "Put"] : "${verb}Object"]
      Resource  = ["${each.value.bucket}/*"]
      Condition = { StringEquals = { SourceVpc = module.TEAM.vpc_id } }
    }]
  })
}
"""


def realistic(folder: Path, count: int) -> set[str]:
    """About `count` resources. Returns the teams that have a public bucket."""
    chance, teams = random.Random(0), range(max(1, round(count / RESOURCES_PER_TEAM)))
    files = {"main.tf": VERSIONS + ROOT, "modules/service/main.tf": VERSIONS + MODULE}
    files |= {"modules/service/init.tftpl": INIT, **{f"team_{n}.tf": _team(n, chance) for n in teams}}
    (folder / "modules/service").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return {f"team_{n}" for n in teams[::PUBLIC_EVERY]}


def _team(index: int, chance: random.Random) -> str:
    text = TEAM.replace("TEAM", f"team_{index}").replace("INDEX", str(index % 1024))
    text = text.replace("ACL", "private" if index % PUBLIC_EVERY else "public-read")
    text = text.replace("PORT", str(chance.choice([22, 3306, 8080, 9090])))
    text = text.replace("SOURCE", chance.choice(["0.0.0.0/0", *["192.168.0.0/16"] * 9]))
    return text.replace("DAYS", str(chance.randrange(30, 400)))
