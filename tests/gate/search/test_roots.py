"""A folder whose resources no caller creates is a stack of its own."""

import pytest

from tests.support.cli import bucket, write
from tests.support.hcl_text import block
from tests.support.project import notes

PROVIDER = 'provider "huaweicloud" { region = "cn-north-4" }\n'
SWITCH = 'variable "on" { default = false }\n'
ACL = 'variable "acl" { default = "public-read" }\n' + bucket("b", "var.acl")


def calling(folder, *lines):
    return block('module "m"', f'source = "{folder}"', *lines)


def verdicts(run):
    return {stack["name"]: stack["verdict"] for stack in run.report["stacks"]}


@pytest.mark.parametrize(
    "caller",
    [
        {"a/main.tf": calling("../b", "count = 0")},
        {"a/main.tf": calling("../b", "for_each = {}")},
        {"a/main.tf": calling("../b", "lifecycle { enabled = false }")},
        {"a/main.tf": SWITCH + calling("../b", "count = var.on ? 1 : 0")},
        {"a/main.tf": calling("../b"), "a/override.tf": block('module "m"', "count = 0")},
        {"a/main.tf": calling("../b"), "a/override.tf.json": '{"\\u006dodule": {"m": {"count": 0}}}'},
        {"a/main.tf": calling("../b"), "a/override.tf": calling("./c"), "a/c/main.tf": ""},
        {"a/main.tf": calling("../b"), "a/main.tofu": ""},
    ],
)
def test_a_folder_that_is_called_in_vain_is_checked_on_its_own(project, caller):
    run = project.check({**caller, "b/main.tf": bucket("b")}, "-r")
    assert verdicts(run) == {"a": "pass", "b": "fail"}


def test_so_is_one_whose_resources_are_all_turned_off(project):
    module = 'variable "n" { default = 1 }\n' + bucket("b", extra="count = var.n\n")
    run = project.check({"a/main.tf": calling("../b", "n = 0"), "b/main.tf": module}, "-r")
    assert verdicts(run) == {"a": "pass", "b": "fail"}
    assert "b was checked on its own, since no caller creates its resources" in notes(run)


def test_an_excluded_or_broken_caller_hides_nothing(project):
    files = {"a/main.tf": calling("../b", "count = 1"), "b/main.tf": bucket("b")}
    assert verdicts(project.check(files, "-r", "--exclude", "a")) == {"b": "fail"}
    config = '[[stacks]]\npath = "a"\nvar_files = ["lost.tfvars"]'
    assert verdicts(project.check({"policy-gate.toml": config}, "-r")) == {"a": "error", "b": "fail"}


def test_the_outermost_unused_module_gives_the_arguments(project):
    files = {
        "a/main.tf": calling("../z", "count = 0"),
        "z/main.tf": calling("../b", 'acl = "private"'),
        "b/main.tf": ACL,
    }
    assert verdicts(project.check(files, "-r")) == {"a": "pass", "z": "pass"}


def test_one_environment_that_creates_it_is_enough_in_every_share_of_the_work(project):
    files = {
        "a/main.tf": SWITCH + calling("../b", "count = var.on ? 1 : 0", 'acl = "private"'),
        "a/prod.tfvars": "on = true",
        "b/main.tf": ACL,
        "c/main.tf": calling("../d", "count = 0"),
        "d/main.tf": "",
        "policy-gate.toml": """
            [[stacks]]
            path = "a"
            environments = { dev = {}, prod = { var_files = ["a/prod.tfvars"] } }
        """,
    }
    shards = [list(verdicts(project.check(files, "-r", "--shard", f"{i}/3"))) for i in (1, 2, 3)]
    assert shards == [["a:dev", "d"], ["a:prod"], ["c"]]
    assert list(verdicts(project.check({}, "-r", "--environment", "dev"))) == ["a:dev", "c", "d"]


@pytest.mark.parametrize(("caller", "is_root"), [("examples/basic", True), ("envs/prod", False)])
def test_a_folder_with_a_provider_is_a_root_unless_a_real_stack_calls_it(project, caller, is_root):
    files = {"main.tf": PROVIDER + ACL, f"{caller}/main.tf": calling("../..", 'acl = "private"')}
    assert verdicts(project.check(files, "-r")) == {caller: "pass"} | ({".": "fail"} if is_root else {})


def test_resources_that_no_stack_turns_on_share_one_note(project):
    module = SWITCH + bucket("kept", '"private"') + bucket("extra", extra="count = var.on ? 1 : 0\n")
    files = {"a/main.tf": calling("../b"), "b/main.tf": module}
    [note] = project.check(files, "-r").report["warnings"]
    assert note["message"].endswith("\nb (huaweicloud_obs_bucket.extra)")
    assert notes(project.check({}, "a")) == ""
    assert notes(project.check({"c/main.tf": calling("../b", "on = true")}, "-r")) == ""


def test_without_a_search_a_module_that_creates_nothing_is_named(project):
    run = project.check({"main.tf": calling("./b", "count = 0"), "b/main.tf": bucket("b")})
    [note] = run.report["warnings"]
    assert note["message"].endswith("\nb (huaweicloud_obs_bucket.b)")


def test_an_unused_module_takes_the_values_that_it_declares_and_ignores_its_callers(project):
    files = {"a/main.tf": SWITCH + ACL + calling("../b", "count = var.on ? 1 : 0"), "b/main.tf": ACL}
    run = project.check(files, "-r", "--var", "on=false", "--var", "acl=private")
    assert verdicts(run) == {"a": "pass", "b": "pass"}


def test_state_in_any_form_shows_that_a_called_folder_is_deployed(project):
    states = {
        "bare": {"state.tf": "terraform {\n backend s3 {}\n}"},
        "remark": {"state.tf": 'terraform {\n /* state */ backend "s3" {}\n}'},
        "json": {"state.tf.json": '{"terraform": {"cloud": {"organization": "a"}}}'},
        "local": {"terraform.tfstate": "{}"},
        "none": {"state.tf": '/*\nbackend "s3" {}\n*/'},
    }
    files = {f"{name}/app/{file}": text for name, own in states.items() for file, text in own.items()}
    files |= {f"{name}/app/main.tf": ACL for name in states}
    files |= {f"{name}/main.tf": calling("./app", 'acl = "private"') for name in states}
    failed = {name for name, verdict in verdicts(project.check(files, "-r")).items() if verdict == "fail"}
    assert failed == {"bare/app", "remark/app", "json/app", "local/app"}


@pytest.mark.parametrize(
    ("template", "expected"),
    [(ACL, {"prod": "fail"}), (ACL.replace('default = "public-read"', ""), {}), (bucket("b", "var.acl"), {})],
)
def test_a_whole_stack_is_checked_although_another_links_to_its_files(project, template, expected):
    files = {"prod/main.tf": template + 'terraform {\n backend "s3" {}\n}'}
    files |= {
        "dev/terraform.tfvars": 'acl = "private"',
        "dev/own.tf": "" if "variable" in template else 'variable "acl" {}',
    }
    write(project.folder, files)
    (project.folder / "dev/main.tf").symlink_to("../prod/main.tf")
    assert verdicts(project.check({}, "-r")) == {"dev": "pass", **expected}


@pytest.mark.parametrize(
    ("backend", "expected"),
    [
        ('key = "prod"', {"app": "fail"}),
        ('address = "https://state.example/prod"', {"app": "fail"}),
        ("", {}),
    ],
)
def test_a_units_module_is_a_stack_too_if_it_names_its_own_state(project, backend, expected):
    files = {
        "app/main.tf": ACL + block("terraform", block('backend "s3"', backend)),
        "dev/terragrunt.hcl": block("terraform", 'source = "../app"') + 'inputs = { acl = "private" }',
    }
    assert verdicts(project.check(files, "-r")) == {"dev": "pass", **expected}
