"""A file counts for a stack even if only the check opens it, and the evaluation does not."""

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.clone import sorted_names
from tests.support.hcl_text import block

UNKNOWN = 'variable "x" {}\n'
LOOP = 'one([for each in var.x : file("a.txt")])'
DYNAMIC = block(
    'dynamic "cors_rule"', "for_each = var.x", block("content", 'allowed_origins = [file("a.txt")]')
)
ON_CORS = PUBLIC_ACL_RULE.replace("r.values.acl,", "r.values.cors_rule[_].allowed_origins[_],")
TAKES_ACL = 'variable "acl" {}\n' + bucket("b", "var.acl")


def acl(expression):
    return {"app/main.tf": UNKNOWN + bucket("b", expression)}


def unit(expression):
    inputs = f'inputs = {{ acl = one([for each in split(",", run_cmd("x")) : {expression}]) }}\n'
    return {"app/main.tf": TAKES_ACL, "app/terragrunt.hcl": inputs}


READERS = {
    "for": acl(LOOP),
    "for with an unknown condition": acl('one([for each in [1] : file("a.txt") if var.x])'),
    "for with an unknown key": acl('{ for each in [1] : var.x => file("a.txt") }["k"]'),
    "template's loop": acl('"%{ for each in var.x }${file("a.txt")}%{ endfor }"'),
    "unknown variables": acl('templatefile("a.txt", var.x)'),
    "sensitive path": acl('templatefile(sensitive("a.txt"), var.x)'),
    "expanded arguments": acl('templatefile(["a.txt", var.x]...)'),
    "partly known name": acl('one([for each in var.x : file("${path.module}/${each}.txt")])'),
    "partly known folder": acl('templatefile("../${var.x}/a.txt", {})'),
    "chosen in a local": {
        "app/main.tf": UNKNOWN
        + block("locals", 'name = var.x ? "../app/a.txt" : "c.txt"')
        + bucket("b", 'file("${path.module}/${local.name}")')
    },
    "chosen name": acl('file(abspath(var.x ? "a.txt" : "c.txt"))'),
    "data source's partly known name": {
        "app/main.tf": UNKNOWN
        + block('data "local_file" "f"', 'filename = "${path.module}/${var.x}.txt"')
        + bucket("b", "data.local_file.f.content")
    },
    "count of a definite failure": {
        "app/main.tf": UNKNOWN + bucket("b", extra='count = length(file("${path.module}/${var.x}.txt"))\n')
    },
    "unit's partly known name": unit('file("${get_terragrunt_dir()}/${each}.txt")'),
    "inner template": acl('templatefile("outer.tpl", var.x)') | {"app/outer.tpl": '${file("a.txt")}${y}'},
    "dynamic": {
        "rules/public_acl.rego": ON_CORS,
        "app/main.tf": UNKNOWN + bucket("b", '"private"', DYNAMIC),
    },
    "unit": unit('file("a.txt")'),
    "unit's command": unit('run_cmd("cat", "a.txt")'),
    "dependency": {
        "app/main.tf": TAKES_ACL,
        "app/terragrunt.hcl": block('dependency "d"', 'config_path = "../d"')
        + "inputs = { acl = dependency.d.outputs.acl }",
        "d/terragrunt.hcl": "",
        "d/main.tf": UNKNOWN + block('output "acl"', f"value = {LOOP.replace('a.txt', '../app/a.txt')}"),
    },
}


@pytest.mark.parametrize("name", READERS)
def test_an_edit_to_the_file_is_new_and_one_to_another_affects_nothing(clone, name):
    base = {**READERS[name], "app/a.txt": "private", "app/b.md": "private"}
    run = clone.propose(base, {"app/b.md": "public"}).review()
    assert (run.status, run.report["stacks"]) == (0, [])
    clone.commit({"app/a.txt": "public-read"})
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["b[*]" if "count" in name else "b"]})


def test_an_edit_under_a_name_like_a_secrets_is_new(clone):
    template = UNKNOWN + bucket("b", extra="count = var.x == local.token_service_env ? 1 : 0\n")
    base = {"app/main.tf": template, "app/env.tf": 'locals { token_service_env = "dev" }'}
    assert clone.propose(base, {"app/env.tf": 'locals { token_service_env = "prod" }'}).review().status == 1


@pytest.mark.parametrize("path", ["${path.module}/${var.x}", "${path.module}/${var.x}.txt", "/etc/${var.x}"])
def test_an_edit_beside_a_file_whose_name_is_unknown_leaves_its_finding_old(clone, path):
    base = {**acl(f'file("{path}")'), "app/a.txt": "private"}
    run = clone.propose(base, {"app/main.tf": base["app/main.tf"] + "# A remark\n"}).review()
    assert (run.status, sorted_names(run)) == (0, {"existing": ["b"]})


def test_a_conflict_in_the_file_is_an_error(clone):
    clone.propose({**acl(LOOP), "app/a.txt": "private"}, {"app/a.txt": "public-read"})
    clone.advance_main({"app/a.txt": "public-read-write"})
    assert clone.review().status == 2


def test_broken_rules_stop_any_change_but_the_one_that_mends_them(clone):
    base = {**acl(LOOP), "app/a.txt": "private", "rules/public_acl.rego": "nonsense"}
    assert clone.propose(base, {"rules/public_acl.rego": PUBLIC_ACL_RULE}).review().status == 0
    clone.commit({"app/a.txt": "public-read"})
    assert clone.review().status == 2


def test_a_kept_result_ends_with_an_edit_to_the_file(clone):
    clone.start({**acl(LOOP), "app/a.txt": "private"})
    gate("check", "app", "-o", "baseline=known.json", cwd=clone.folder)
    for text, status in (("private", 0), ("private", 0), ("public-read", 1)):
        write(clone.folder, {"app/a.txt": text})
        assert gate("check", "app", "--baseline", "known.json", cwd=clone.folder).status == status


@pytest.mark.parametrize(
    ("path", "status"),
    [("modules/m/more.tf", 2), ("live/env.hcl", 2), ("live/b/notes.txt", 0), ("README.md", 0)],
)
def test_a_unit_that_stops_early_may_have_any_module(clone, path, status):
    source = 'terraform { source = "../../modules/m" }\n'
    base = {
        "live/a/terragrunt.hcl": source + 'locals { all = yamldecode(file("ignored.yaml")) }',
        "live/b/terragrunt.hcl": source,
        "modules/m/main.tf": 'variable "x" { default = 1 }',
    }
    assert clone.propose(base, {path: "# edited"}).review().status == status
