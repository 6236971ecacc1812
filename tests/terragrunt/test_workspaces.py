"""Which workspace a unit is checked in when none is named."""

import pytest

from tests.support.cli import write
from tests.support.terragrunt import SOURCE

ECHO = """
resource "terraform_data" "echo" {
  input = { w = terraform.workspace }
}
output "w" { value = terraform.workspace }
"""
UNIT = "live/prod/terragrunt.hcl"
OWN = {UNIT: "", "live/prod/main.tf": ECHO}
SOURCED = {UNIT: SOURCE, "modules/m/main.tf": ECHO}
LEFTOVER = {"live/prod/.terraform/environment": "blue"}
UNKNOWN = {"w": "?terraform.workspace"}


def notes(live, **more):
    return "\n".join(each.message for each in live.stack({}, **more).warnings)


@pytest.mark.tofu
@pytest.mark.parametrize(
    ("files", "environment"),
    [
        (OWN, {}),
        (OWN, {"TF_DATA_DIR": "data"}),
        (SOURCED | {"live/prod/.terraform/environment": "stale"}, {}),
        (SOURCED | {UNIT: SOURCE.replace("//", "/")}, {}),
    ],
)
def test_the_selection_is_the_one_that_terragrunt_uses(live, files, environment):
    before = live.evaluate(files, environment=environment)
    assert before.stack.workspace == "default"
    live.ask("run", "--", "workspace", "new", "blue", environment=environment)
    assert live.values({}, environment=environment) == live.planned(environment=environment) == {"w": "blue"}
    assert 'workspace "blue", which live/prod/.terragrunt-cache/' in notes(live, environment=environment)
    assert live.evaluate({}, environment=environment).snapshot.sha256() == before.snapshot.sha256()


@pytest.mark.tofu
def test_a_dependency_has_its_own_selection(live):
    user = 'dependency "a" {\n  config_path = "../prod"\n}\ninputs = { given = dependency.a.outputs.w }\n'
    main = 'variable "given" {}\n' + ECHO.replace("{ w =", "{ given = var.given, w =")
    write(live.folder, {**OWN, "live/user/terragrunt.hcl": user, "live/user/main.tf": main})
    live.ask("run", "--", "workspace", "new", "blue")
    live.ask("apply", "-auto-approve")
    live.ask("run", "--", "workspace", "new", "green", unit="live/user")
    expected = {"given": "blue", "w": "green"}
    assert live.values({}, unit="live/user") == live.planned(unit="live/user") == expected


@pytest.mark.parametrize(
    "files",
    [
        OWN | LEFTOVER,
        SOURCED | {"live/prod/.terragrunt-cache/moved/here/m/.terraform/environment": "blue"},
        SOURCED | LEFTOVER | {UNIT: SOURCE.replace("}", 'include_in_copy = [".terraform/environment"]\n}')},
    ],
)
def test_a_selection_that_terragrunt_may_ignore_is_unknown_until_one_is_named(live, files):
    assert live.values(files) == UNKNOWN
    [note] = notes(live).splitlines()
    assert 'selects the workspace "blue", which Terragrunt may or may not use' in note
    for more in ({"workspace": "default"}, {"environment": {"TF_WORKSPACE": "default"}}):
        assert (live.values({}, **more), notes(live, **more)) == ({"w": "default"}, "")


@pytest.mark.parametrize(
    ("unit", "environment", "cause"),
    [
        ('download_dir = "elsewhere"', {}, "download_dir"),
        ("", {"TG_DOWNLOAD_DIR": "elsewhere"}, "TG_DOWNLOAD_DIR"),
        (
            'terraform {\nextra_arguments "a" {\ncommands = ["apply"]\nenv_vars = {TF_DATA_DIR = "a"}\n}\n}',
            {},
            "TF_DATA_DIR",
        ),
    ],
)
def test_a_selection_that_is_kept_elsewhere_gets_a_note(live, unit, environment, cause):
    assert live.values(OWN | {UNIT: unit}, environment=environment) == {"w": "default"}
    assert cause in notes(live, environment=environment)


def test_a_unit_that_does_not_read_its_workspace_gets_no_note(live):
    assert (
        live.stack(OWN | LEFTOVER | {"live/prod/main.tf": 'resource "terraform_data" "a" {}'}).warnings == []
    )
