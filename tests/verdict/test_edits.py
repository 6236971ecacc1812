"""Whatever is edited in the making of an unknown, the finding that rests on it is new."""

import pytest

from tests.verdict.test_extent import check, ingress, is_new  # noqa: F401

SOURCES = """
variable "a" {}
variable "b" {}
data "terraform_remote_state" "r" {}
data "huaweicloud_vpc_subnets" "s" {}
data "huaweicloud_vpc" "many" {
  for_each = var.a
  name     = each.key
}
resource "huaweicloud_vpc" "counted" {
  count = var.a
  cidr  = var.b
}
module "m" {
  source   = "./m"
  for_each = var.a
}
locals {
  state   = data.terraform_remote_state.r.outputs
  subnets = data.huaweicloud_vpc_subnets.s.subnets
}
"""
OUTPUTS = 'output "k0" { value = "10.0.0.0/8" }\noutput "k1" { value = "0.0.0.0/0" }\n'


def stack(expression, more="", outputs=OUTPUTS):
    return {"main.tf": SOURCES + more + ingress("22", remote=expression), "m/main.tf": outputs}


@pytest.mark.parametrize(
    "expression",
    [
        "data.terraform_remote_state.r.outputs.cidrs[N]",
        "local.state.cidrs[N].range",
        "local.state.cidrs[var.a].kN",
        "local.state.cidrs[var.a][N]",
        "local.state.cidrs[N == 0]",
        "local.state.cidrs[*].kN[0]",
        "(local.state.cidrs[*].k)[N]",
        "(local.state.cidrs[*].kN)[0]",
        "local.subnets[N].cidr",
        "element(local.subnets, N).cidr",
        "element(local.subnets[*].cidr, N)",
        'lookup(local.state.by_zone[0], "kN", "")',
        'lookup(var.a, N == 0, "")',
        "one(local.state.lists[N])",
        'try(local.subnets[N].cidr, "")',
        '{ for s in local.subnets : s.name => s.cidr }["kN"]',
        '{ for s in local.subnets : s.name => s.cidr... }["k"][N]',
        "[for s in local.subnets : s.cidr][N]",
        "[for s in local.state.all : s.kN][0]",
        '[for s in ["10.0.0.0/8", "0.0.0.0/0"] : s if s != var.a][N]',
        '{ (var.a) = "0.0.0.0/0", (var.b) = "10.0.0.0/8" }["kN"]',
        'values({ (var.a) = "0.0.0.0/0", ("kN") = "10.0.0.0/8" })[0]',
        '{ (var.a) = "10.0.0.0/8", kN = "0.0.0.0/0" }[var.b]',
        "(var.a ? local.state.x : local.state.y)[N]",
        "merge(local.state.x, var.a).kN",
        "merge(local.state.x, var.a).k[N]",
        "flatten(local.state.x)[N]",
        "tolist(local.state.x)[N]",
        "sort(local.state.x)[N]",
        "zipmap(var.a, var.b).kN",
        "jsondecode(local.state.x)[N]",
        'data.huaweicloud_vpc.many["kN"].cidr',
        "huaweicloud_vpc.counted[N].cidr",
        "module.m[var.b].kN",
        'module.m["kN"].k0',
        "values(module.m)[0].kN",
        "[for each in module.m : each.kN][0]",
    ],
)
def test_every_step_into_an_unknown_counts(check, expression):
    before, after = (expression.replace("N", digit) for digit in "01")
    assert is_new(check, "sg-ssh-open", stack(before), stack(after))
    assert not is_new(check, "sg-ssh-open", stack(before), stack("local.c", f"locals {{ c = {before} }}\n"))


def test_a_step_is_the_same_before_and_after_a_local(check):
    direct = stack("data.terraform_remote_state.r.outputs.cidrs[0]")
    assert not is_new(check, "sg-ssh-open", direct, stack('local.state["cidrs"][0]'))


def test_what_is_taken_from_instances_of_an_unknown_number_counts(check):
    before = stack("module.m[var.b].k0")
    assert is_new(check, "sg-ssh-open", before, stack("module.m[var.b].k0", "", OUTPUTS.replace("10.", "8.")))
    assert not is_new(
        check, "sg-ssh-open", before, stack("module.m[var.b].k0", "", OUTPUTS.replace("/0", "/1"))
    )
