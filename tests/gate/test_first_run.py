"""What a newcomer meets first: a whole repository, variables for several stacks, and a plan in a pipe."""

import json
import subprocess
import sys

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write

FRAGMENT = 'variable "acl" {}\n' + bucket("b", "var.acl")
PRIVATE = bucket("fine", '"private"')


@pytest.fixture
def check(tmp_path):
    write(tmp_path, {".git/HEAD": "", "rules/acl.rego": PUBLIC_ACL_RULE})

    def run(files, *arguments, links=()):
        write(tmp_path, files)
        for link, target in dict(links).items():
            (tmp_path / link).parent.mkdir(exist_ok=True)
            (tmp_path / link).symlink_to(target)
        return gate("check", "-f", "json", "-j1", "-p", "rules", *arguments, cwd=tmp_path)

    return run


def stacks(run):
    return [stack["name"] for stack in run.report["stacks"]]


def test_the_tests_of_rules_in_use_are_no_stack(check):
    run = check({"main.tf": PRIVATE, "rules/cases/any_test.tf": bucket("bad")}, "-r")
    assert (run.status, stacks(run), run.report["warnings"]) == (0, ["."], [])


def test_the_tests_of_other_rules_are_no_stack_and_a_note_says_so(check):
    run = check({"main.tf": PRIVATE, "more/x.rego": "package x", "more/x_test.tf": bucket("bad")}, "-r")
    [note] = run.report["warnings"]
    assert (run.status, stacks(run), "in more were not checked" in note["message"]) == (0, ["."], True)


@pytest.mark.parametrize(
    "files",
    [
        {"app/load_test.tf": bucket("bad")},
        {"app/x.rego": "package x", "app/x_test.tf": PRIVATE, "app/main.tf": bucket("bad")},
        {"rules/x_test.tf": PRIVATE, "rules/main.tf": bucket("bad")},
    ],
)
def test_a_name_alone_hides_no_stack(check, files):
    assert check({"main.tf": PRIVATE, **files}, "-r").status == 1


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, ["prod"]),
        ({"common/own.tf": PRIVATE}, ["common", "prod"]),
        ({"common/terraform.tfvars": 'acl = "private"'}, ["common", "prod"]),
        ({"policy-gate.toml": '[[stacks]]\npath = "common"'}, ["common", "prod"]),
        ({"policy-gate.toml": 'exclude = ["prod"]'}, ["common"]),
    ],
)
def test_a_folder_that_is_only_linked_to_is_no_stack(check, more, expected):
    files = {"common/bucket.tf": FRAGMENT, "prod/terraform.tfvars": 'acl = "private"', **more}
    assert stacks(check(files, "-r", links={"prod/main.tf": "../common/bucket.tf"})) == expected


def test_a_module_with_a_computed_source_is_checked_through_its_caller(check):
    files = {
        "live/main.tf": 'module "site" {\n  source = "../mods/site"\n  kind = "bucket"\n}\n',
        "mods/site/variables.tf": 'variable "kind" {}',
        "mods/site/main.tf": 'module "b" {\n  source = "../${var.kind}"\n  acl = "private"\n}',
        "mods/bucket/main.tf": FRAGMENT,
        "mods/spare/main.tf": PRIVATE,
    }
    run = check(files, "-r")
    assert (run.status, stacks(run)) == (0, ["live", "mods/spare"])


def test_a_root_of_tofu_files_alone_is_read(check):
    assert [check({"app/main.tofu": bucket("b")}, *where).status for where in (["app"], ["-r"])] == [1, 1]


@pytest.mark.parametrize(
    ("expression", "ending"),
    [
        ('["a", "b"][5]', ": it is 5, and the length is 2"),
        ('["a"][sensitive(7)]', ""),
        ('sensitive(["a"])[7]', ""),
    ],
)
def test_an_index_past_the_end_gives_the_figures_unless_they_are_secret(check, expression, ending):
    [error] = check({"main.tf": bucket("b", expression)}).report["errors"]
    assert error["message"] == f"The index is past the end{ending}"


TWO_STACKS = {"a/main.tf": PRIVATE, "b/main.tf": FRAGMENT}


@pytest.mark.parametrize(("shard", "status"), [("1/1", 1), ("1/2", 0), ("2/2", 1)])
def test_one_of_the_stacks_may_declare_a_variable(check, shard, status):
    run = check(TWO_STACKS, "-r", "--var", "acl=public-read", "--shard", shard)
    assert (run.status, run.report["errors"]) == (status, [])


@pytest.mark.parametrize("shard", ["1/1", "1/2"])
def test_a_variable_that_no_stack_declares_is_one_error(check, shard):
    run = check(TWO_STACKS, "-r", "--var", "acls=private", "--shard", shard)
    [error] = run.report["errors"]
    assert (run.status, error["hint"]) == (2, 'Did you mean "acl"?')


def test_a_value_typed_in_place_of_a_name_is_not_shown(check):
    run = check(TWO_STACKS, "-r", "--var", "token:c2VjcmV0==")
    assert (run.status, "c2VjcmV0" in run.out + run.err) == (2, False)


def test_choices_are_accepted_in_any_case(check, monkeypatch):
    config = """
    on_unknown = "Warn"
    policies = [{ source = "rules", failure_mode = "fail" }]
    rules.severity = { public-acl = "LOW" }
    """
    monkeypatch.setenv("POLICY_GATE_ON_UNCOVERED", "FAIL")
    files = {"main.tf": bucket("b"), "policy-gate.toml": config}
    run = check(files, "--fail-on", "Medium", "-f", "JSON", "-o", "SARIF=out.sarif")
    criteria = run.report["criteria"]
    assert [criteria[key] for key in ("fail_on", "on_unknown", "on_uncovered")] == ["medium", "warn", "fail"]
    assert (run.status, run.findings[0]["severity"]) == (0, "low")


def plan(acl):
    resource = {"address": "huaweicloud_obs_bucket.b", "mode": "managed", "type": "huaweicloud_obs_bucket"}
    change = {"actions": ["create"], "after": {"acl": acl}, "after_unknown": {}}
    return json.dumps(
        {"format_version": "1.2", "resource_changes": [{**resource, "name": "b", "change": change}]}
    )


@pytest.mark.parametrize(
    ("piped", "arguments", "status", "words"),
    [
        (plan("private").encode(), ["-"], 0, "1 resource in 1 stack"),
        (plan("public-read").encode("utf-8-sig"), ["/dev/stdin"], 1, "The ACL is public-read"),
        (plan("private").encode(), ["-", "."], 1, "2 resources in 2 stacks"),
        (b"\n", ["-"], 2, "Standard input is empty"),
        (PRIVATE.encode(), ["-"], 2, "does not hold a plan's JSON"),
        (plan("private").encode()[:-9], ["-"], 2, "stdin"),
        (b"PK\x03\x04", ["-"], 2, "binary plan"),
    ],
)
def test_a_plan_can_be_piped_in(tmp_path, piped, arguments, status, words):
    write(tmp_path, {"rules/acl.rego": PUBLIC_ACL_RULE, "main.tf": bucket("here")})
    command = [sys.executable, "-m", "policy_gate", "check", "-p", "rules", *arguments]
    done = subprocess.run(command, input=piped, cwd=tmp_path, capture_output=True, check=False)
    assert (done.returncode, words in done.stdout.decode()) == (status, True), done.stdout
