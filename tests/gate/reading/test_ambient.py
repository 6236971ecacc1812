"""The workspace and the extra arguments that Terraform would take from its surroundings."""

import json

import pytest

from tests.support import tofu
from tests.support.cli import bucket, gate, write
from tests.support.hcl_text import data
from tests.support.project import notes, statuses

PUBLIC_IN_PROD = {"main.tf": bucket("b", 'terraform.workspace == "prod" ? "public-read" : "private"')}


@pytest.mark.tofu
@pytest.mark.parametrize(
    ("files", "variables", "expected"),
    [
        ({}, {"TF_WORKSPACE": "prod"}, "prod"),
        ({".terraform/environment": " prod\r\n"}, {"TF_WORKSPACE": ""}, "prod"),
        ({".terraform/environment": ""}, {}, "default"),
        ({".terraform/environment": "dev"}, {"TF_WORKSPACE": "prod"}, "prod"),
        (
            {".terraform/environment": "dev", "../data/environment": "prod"},
            {"TF_DATA_DIR": "../data"},
            "prod",
        ),
        ({".terraform/environment": "dev"}, {"TF_DATA_DIR": "empty"}, "default"),
    ],
)
def test_the_workspace_is_the_one_that_opentofu_uses(tmp_path, monkeypatch, files, variables, expected):
    folder = write(tmp_path / "app", {"main.tf": data("a", 'input = "in-${terraform.workspace}"'), **files})
    assert f'"in-{expected}"' in tofu.run(folder, "plan", variables=variables)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    document = json.loads(gate("inspect", "app", cwd=tmp_path).out)
    assert document["context"]["workspace"] == expected


def test_our_own_settings_beat_terraforms_selection(project, monkeypatch):
    monkeypatch.setenv("TF_WORKSPACE", "prod")
    assert project.check(PUBLIC_IN_PROD).status == 1
    assert project.check({}, "--workspace", "default").status == 0
    assert project.check({"policy-gate.toml": 'workspace = "default"'}).status == 0
    assert project.check({"policy-gate.toml": '[[stacks]]\npath = "."\nworkspace = "dev"'}).status == 0


def test_a_selection_on_the_disk_is_noted_where_it_matters_and_leaves_the_digest_alone(project):
    before = project.check(PUBLIC_IN_PROD)
    run = project.check({".terraform/environment": "prod"})
    assert (run.status, run.report["stacks"][0]["sha256"]) == (1, before.report["stacks"][0]["sha256"])
    assert 'workspace "prod", which .terraform/environment selects' in notes(run)
    assert notes(project.check({"main.tf": bucket("b")})) == ""


def test_rfs_has_only_the_default_workspace(project, monkeypatch):
    monkeypatch.setenv("TF_WORKSPACE", "prod")
    run = project.check(PUBLIC_IN_PROD, "--target", "rfs")
    assert not [finding for finding in run.findings if not finding["rule"].startswith("rfs-")]
    assert 'RFS has only "default"' in notes(run)


def test_an_invalid_name_is_refused_and_not_quoted(project, monkeypatch):
    monkeypatch.setenv("TF_WORKSPACE", "not/valid")
    run = project.check(PUBLIC_IN_PROD)
    assert (run.status, "not/valid" in run.out) == (2, False)


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("TF_CLI_ARGS", "-no-color -var pin=Xk29", 1),
        ("TF_CLI_ARGS_plan", "'-var-file=Xk29.tfvars'", 1),
        ("TF_CLI_ARGS_apply", "--var=pin=Xk29", 1),
        ("TF_CLI_ARGS_plan", "-out=my-var", 0),
        ("TF_CLI_ARGS_test", "-var pin=Xk29", 0),
    ],
)
def test_variables_in_extra_arguments_are_noted_once(project, monkeypatch, name, text, count):
    monkeypatch.setenv(name, text)
    run = project.check({"a/main.tf": "", "b/main.tf": ""}, "-r")
    assert notes(run).count(f"{name} sets variables") == count
    assert "Xk29" not in run.out


def _terraform(block, workspaces):
    return {"state.tf": f"terraform {{\n{block} {{\nworkspaces {{\n{workspaces}\n}}\n}}\n}}\n"}


@pytest.mark.parametrize(
    "files",
    [
        _terraform("cloud", 'name = "prod"'),
        {"state.tf.json": json.dumps({"terraform": {"cloud": {"workspaces": {"name": "prod"}}}})},
    ],
)
def test_a_cloud_block_names_the_workspace(project, files):
    assert project.check(PUBLIC_IN_PROD | files).status == 1


TAGGED = _terraform("cloud", 'tags = ["shop"]')


@pytest.mark.parametrize(
    "files",
    [
        TAGGED,
        _terraform('backend "remote"', 'prefix = "shop-"'),
        _terraform('backend "remote"', 'name = "prod"'),
        {"state.tf": "terraform {\ncloud {}\n}"},
        TAGGED | {"terragrunt.hcl": ""},
    ],
)
def test_a_workspace_that_the_server_chooses_is_unknown_until_it_is_given(project, monkeypatch, files):
    run = project.check(PUBLIC_IN_PROD | files)
    assert (run.status, statuses(run)) == (1, {"b": "unknown"})
    assert "terraform.workspace is not set" in run.findings[0]["hint"]
    assert "--workspace" in notes(run)
    for name in ("dev", "default"):
        run = project.check({}, "--workspace", name)
        assert (run.status, notes(run)) == (0, "")
    monkeypatch.setenv("TF_WORKSPACE", "prod")
    assert statuses(project.check({})) == {"b": "fail"}


def test_an_unknown_workspace_blocks_nothing_that_does_not_hang_on_it(project):
    named = bucket("b", '"private"', "tags = { stage = terraform.workspace }\n")
    assert project.check(TAGGED | {"main.tf": named}).status == 0


def test_a_rule_that_reads_an_unknown_workspace_is_undecided(project):
    rule = 'package rules.frozen\n\ndeny contains "It is frozen" if input.context.workspace == "prod"\n'
    files = {"main.tf": bucket("b", '"private"'), "rules/frozen.rego": rule}
    assert project.check(files).status == 0
    assert [each["status"] for each in project.check(TAGGED).findings] == ["unknown"]
