import shutil

import pytest

from policy_gate.gate.search.discovery import is_excluded
from tests.support.cli import bucket

CALL = 'module "m" {\n  source = "../../modules/bucket"\n  acl = "public-read"\n}\n'
REPOSITORY = {
    "envs/prod/main.tf": CALL,
    "envs/prod/.terraform/modules/x/main.tf": bucket("downloaded"),
    "envs/dev/main.tf": bucket("b", '"private"'),
    "modules/bucket/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl"),
    "examples/old/main.tf": bucket("b"),
}
ENVIRONMENTS = {
    "app/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl"),
    "app/dev.tfvars": 'acl = "private"',
    "app/prod.tfvars": '\n\nacl = "x"\n'.replace("x", "public-read").encode(),
    "policy-gate.toml": """
        [[stacks]]
        path = "app"
        region = "cn-east-3"
        environments.dev = { var_files = ["app/dev.tfvars"] }
        environments.prod = { var_files = ["app/prod.tfvars"], region = "cn-north-4" }
    """,
}


def verdicts(run):
    return {stack["name"]: stack["verdict"] for stack in run.report["stacks"]}


def test_a_called_folder_is_checked_through_its_callers(project):
    run = project.check(REPOSITORY, "-r")
    assert verdicts(run) == {"envs/dev": "pass", "envs/prod": "fail", "examples/old": "fail"}
    assert run.findings[0]["location"]["file"] == "modules/bucket/main.tf"
    assert run.out == project.check({}, "-r", "--jobs", "1").out


def test_outside_a_repository_the_searched_folder_is_the_boundary(project):
    shutil.rmtree(project.folder / ".git")
    run = project.check(REPOSITORY, "-r", "--exclude", "examples")
    assert verdicts(run) == {"envs/dev": "pass", "envs/prod": "fail"}


def test_a_called_folder_with_values_of_its_own_is_a_root_too(project):
    run = project.check({**REPOSITORY, "modules/bucket/terraform.tfvars": 'acl = "private"'}, "-r")
    assert verdicts(run)["modules/bucket"] == "pass"


def test_folders_that_only_call_each_other_are_not_passed_over(project):
    files = {"a/main.tf": 'module "b" { source = "../b" }', "b/main.tf": 'module "a" { source = "../a" }'}
    run = project.check({**files, "c/main.tf": ""}, "-r")
    assert verdicts(run) == {"a": "error", "c": "pass"}


def test_one_stacks_error_hides_no_other_stacks_findings(project):
    run = project.check({"a/main.tf": "resource {", "b/main.tf": bucket("b")}, "a", "b", "missing")
    assert (run.status, verdicts(run)) == (2, {"a": "error", "b": "fail", "missing": "error"})


def test_finding_no_stack_is_an_error(project):
    assert project.check(REPOSITORY, "-r", "--exclude", "*").status == 2


def test_shards_cover_every_stack_once(project):
    shards = [list(verdicts(project.check(REPOSITORY, "-r", "--shard", f"{i}/4"))) for i in (1, 2, 3, 4)]
    assert shards == [["envs/dev"], ["envs/prod"], ["examples/old"], []]


@pytest.mark.parametrize("arguments", [[], ["app"], ["-r"]])
def test_each_environment_has_its_own_variables_and_region(project, arguments):
    run = project.check(ENVIRONMENTS, *arguments)
    assert [(each["name"], each["verdict"], each["region"]) for each in run.report["stacks"]] == [
        ("app:dev", "pass", "cn-east-3"),
        ("app:prod", "fail", "cn-north-4"),
    ]
    last = run.findings[0]["trace"][-1]
    assert (last["file"], last["line"]) == ("app/prod.tfvars", 3)


def test_one_environment_can_be_chosen(project):
    assert verdicts(project.check(ENVIRONMENTS, "--environment", "dev")) == {"app:dev": "pass"}
    run = project.check({}, "--environment", "prd")
    assert (run.status, run.report["errors"][0]["hint"]) == (2, 'Did you mean "prod"?')


@pytest.mark.parametrize(
    ("pattern", "excluded", "kept"),
    [
        ("examples", "a/examples/b", "a/examples-2"),
        ("examples/**", "examples", "a/examples"),
        ("./legacy/", "legacy/x", "a/legacy"),
        ("envs/*-old", "envs/prod-old/x", "envs/prod"),
        ("**/test", "test", "contest"),
        (".*", "a/.hidden", "."),
        (".", ".", "a"),
        ("envs/*/test", "envs/a/test", "envs/a/b/test"),
        ("envs/**/test", "envs/test", "test"),
    ],
)
def test_excludes_match_as_in_gitignore(pattern, excluded, kept):
    assert is_excluded(excluded, [pattern])
    assert not is_excluded(kept, [pattern])


def test_a_later_pattern_can_take_a_folder_back():
    folders = ("envs/dev", "envs/prod", "envs/prod/app")
    assert [is_excluded(each, ["envs/*", "!envs/prod"]) for each in folders] == [True, False, False]
    assert all(is_excluded(each, ["envs", "!envs/prod"]) for each in folders)


def test_a_submodules_stacks_and_files_are_named_from_the_outer_repository(project):
    files = {f"{name}/{file}": bucket("b") for name in ("a", "b", "c") for file in (".git", "main.tf")}
    run = project.check(files, "-r", "--exclude", "c")
    places = [(each["stack"], each["location"]["file"]) for each in run.findings]
    assert places == [("a", "a/main.tf"), ("b", "b/main.tf")]


def test_stacks_of_neighbouring_repositories_share_no_fingerprint(project):
    (project.folder / ".git").rename(project.folder / "gone")
    run = project.check(
        {f"{name}/{file}": bucket("b") for name in "ab" for file in (".git", "main.tf")}, "a", "b"
    )
    assert len({each["fingerprint"] for each in run.findings}) == 2


def test_two_configured_stacks_cannot_share_a_name(project):
    config = "".join(f'[[stacks]]\npath = "app"\nregion = "{name}"\n' for name in ("cn-north-4", "cn-east-3"))
    run = project.check({"app/main.tf": bucket("b"), "policy-gate.toml": config})
    assert (run.status, run.report["errors"][0]["message"]) == (2, 'Two stacks are named "app"')
