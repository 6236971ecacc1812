"""Whatever is edited in the making of an unknown, the finding that rests on it is new."""

import pytest

from policy_gate.reports import baseline as compact
from tests.support.excuses import ingress, is_new
from tests.support.hcl_text import block, condition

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


def validated(*tests, name="c"):
    return block(f'variable "{name}"', *(condition("validation", each) for each in tests))


PRIVATE, SMALL = 'startswith(var.c, "10.")', 'endswith(var.c, "/24")'


@pytest.mark.parametrize(
    ("tight", "loose"),
    [
        ([PRIVATE], []),
        ([PRIVATE, SMALL], [SMALL]),
        ([f"({PRIVATE}) && {SMALL}"], [SMALL]),
        (['can(regex("^10", var.c))'], []),
        (['var.c != "0.0.0.0/0"'], []),
    ],
)
@pytest.mark.parametrize("place", ["root", "module", "resource", "guard", "lookup"])
def test_an_unknown_is_new_once_a_condition_on_it_is_lifted(check, place, tight, loose):
    def files(tests):
        rule = ingress("22", remote="var.c")
        if place == "root":
            return validated(*tests) + rule
        if place == "module":
            call = block('module "m"', 'source = "./m"\nc = var.c')
            return {"main.tf": validated() + call, "m/main.tf": validated(*tests) + rule}
        lifecycle = block("lifecycle", *(condition("precondition", each) for each in tests))
        if place == "guard":
            return validated() + rule + block('resource "terraform_data" "guard"', lifecycle)
        if place == "resource":
            return validated() + ingress("22", remote=f"var.c\n{lifecycle}")
        own = (condition("postcondition", each.replace("var.c", "self.cidr")) for each in tests)
        lookup = block('data "huaweicloud_vpc" "v"', block("lifecycle", *own))
        return lookup + ingress("22", remote="data.huaweicloud_vpc.v.cidr")

    assert is_new(check, "sg-ssh-open", files(tight), files(loose))
    assert not is_new(check, "sg-ssh-open", files(loose), files(tight))


def test_so_it_is_in_a_module_that_it_passes_through(check):
    def files(*tests):
        main = (
            validated()
            + block('module "m"', 'source = "./m"\nc = var.c')
            + ingress("22", remote="module.m.c")
        )
        return {"main.tf": main, "m/main.tf": validated(*tests) + 'output "c" { value = var.c }\n'}

    assert is_new(check, "sg-ssh-open", files(PRIVATE), files())
    assert not is_new(check, "sg-ssh-open", files(), files(PRIVATE))


def test_a_condition_counts_by_what_it_tests(check):
    rule = ingress("22", remote="var.c")
    before = validated(PRIVATE) + validated('var.d != ""', name="d") + rule
    assert is_new(check, "sg-ssh-open", before, before.replace('"10."', '"1"'))
    assert not is_new(check, "sg-ssh-open", before, validated(f"( {PRIVATE} )") + rule)


def test_a_condition_on_a_secret_leaves_no_digest_of_it(check):
    def stored(word):
        main = validated(f'var.db_password != "{word}"', name="db_password")
        return compact.render(check(main + ingress("22", remote="var.db_password")))

    assert stored("Hunter2a") == stored("Tr0ub4dor")


@pytest.mark.parametrize(
    ("name", "written"),
    [("local_file.w.filename", 'content = "N"'), ('"${path.module}/out/cidr"', 'source = "N.json"')],
)
def test_what_is_written_to_a_file_that_is_read_back_counts(check, name, written):
    def files(own, other):
        main = block('resource "local_file" "w"', 'filename = "out/cidr"', written.replace("N", own))
        main += block('resource "local_file" "other"', f'filename = "out/cidr2"\ncontent = "{other}"')
        main += block('data "local_file" "r"', f"filename = {name}")
        return {
            "main.tf": main + ingress("22", remote="data.local_file.r.content"),
            "a.json": "[1]",
            "b.json": "[2]",
        }

    assert is_new(check, "sg-ssh-open", files("a", "a"), files("b", "a"))
    assert not is_new(check, "sg-ssh-open", files("a", "a"), files("a", "b"))


@pytest.mark.parametrize(
    ("written", "texts", "is_stored"),
    [
        ("coalesce(var.a, %s)", ('"10.0.0.0/8"', '"0.0.0.0/0"'), True),
        ("sensitive(coalesce(var.a, %s))", ('"10.0.0.0/8"', '"0.0.0.0/0"'), False),
        ("coalesce(var.a, %s)", ("1234", "4321"), False),
    ],
)
def test_under_a_name_like_a_secrets_only_a_plain_setting_is_stored(check, written, texts, is_stored):
    local = f"locals {{ token_service = {written} }}\n"
    one, other = (compact.render(check(stack("local.token_service", local % each))) for each in texts)
    assert (one != other) == is_stored


def test_an_edit_to_what_try_may_fail_on_counts(check):
    before = 'try(regex("^prod", var.a) != null, false) ? "10.0.0.0/8" : "0.0.0.0/0"'
    assert is_new(check, "sg-ssh-open", stack(before), stack(before.replace("^prod", "^none")))
    assert not is_new(check, "sg-ssh-open", stack(before), stack("local.c", f"locals {{ c = {before} }}\n"))
