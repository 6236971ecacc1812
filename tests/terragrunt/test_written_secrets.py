"""A written password does not pass because an unknown stands between it and its resource."""

import subprocess

import pytest

from tests.support.cli import gate, write

SECRET = "Zq8vTr4mKp2Lx"
RULES = ("--select", "committed-secret", "--select", "hardcoded-password")
SOPS = 'yamldecode(sops_decrypt_file("s.yaml"))'
ACCOUNT = 'resource "huaweicloud_rds_mysql_account" "x" {\n  password = var.login\n}\n'
DEPENDENCY = 'dependency "d" {\n  config_path = "../d"\n  mock_outputs = { password = "Mock3dValue" }\n}\n'
OUTPUT = "dependency.d.outputs.password"
RANDOM = (
    'resource "random_password" "p" { length = 9 }\noutput "password" { value = random_password.p.result }'
)
COMMITTED = [("committed-secret", "fail")]


def found(folder, inputs, *, before="", variable="", other=RANDOM, module=ACCOUNT, tracked="."):
    files = {
        "u/terragrunt.hcl": f"{before}\ninputs = {inputs}\n",
        "u/main.tf": f'variable "login" {{ {variable} }}\n{module}',
        "u/p.yaml": "dev: SECRET\n",
        "d/terragrunt.hcl": "",
        "d/main.tf": other,
    }
    write(folder, {name: text.replace("SECRET", SECRET) for name, text in files.items()})
    for command in (["init"], ["add", tracked]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    text, run = (gate("check", "u", "-f", form, *RULES, cwd=folder) for form in ("text", "json"))
    assert SECRET not in text.out + text.err + run.out + run.err
    assert run.status == bool(run.findings)
    return [(each["rule"], each["status"]) for each in run.findings]


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "from-the-job")
    monkeypatch.delenv("STAGE", raising=False)


@pytest.mark.parametrize(
    "inputs",
    [
        f'{{ login = try({SOPS}.p, "SECRET") }}',
        f'{{ login = lookup({SOPS}, "p", "SECRET") }}',
        f'merge({{ login = "SECRET" }}, {SOPS})',
        f'{{ login = coalesce({OUTPUT}, "SECRET") }}',
        '{ login = { dev = "SECRET" }[get_env("STAGE")] }',
        '{ dev = { login = "SECRET" } }[get_env("STAGE")]',
        '{ login = yamldecode(file("p.yaml"))[get_env("STAGE")] }',
        '{ login = run_cmd("stage") == "prod" ? "SECRET" : "SECRET1" }',
        '{ login = get_env("DB_PASSWORD", "SECRET") }',
        '{ login = "SECRET-${get_env("STAGE")}" }',
    ],
)
def test_a_password_that_an_input_may_be_is_committed(tmp_path, inputs):
    assert found(tmp_path, inputs, before=DEPENDENCY) == COMMITTED


def test_a_short_fallback_is_not_shown(tmp_path):
    assert found(tmp_path, f'{{ login = try({SOPS}.p, "q7z") }}') == COMMITTED
    assert "q7z" not in gate("check", "u", cwd=tmp_path).out


def test_such_an_input_is_also_found_by_its_name(tmp_path):
    inputs = f'{{ db_password = try({SOPS}.p, "SECRET") }}'
    assert found(tmp_path, inputs, module='variable "db_password" {}') == COMMITTED


def test_only_the_file_that_holds_the_password_has_to_be_tracked(tmp_path):
    inputs = f'{{ login = try({SOPS}.p, yamldecode(file("p.yaml")).dev) }}'
    assert found(tmp_path, inputs, tracked="u/terragrunt.hcl") == []
    assert found(tmp_path, inputs) == COMMITTED


@pytest.mark.parametrize(
    "value",
    [
        'get_env("DB_PASSWORD")',
        'get_env("DB_PASSWORD", "change-me")',
        f"{SOPS}.p",
        f'try({SOPS}.p, "")',
        'run_cmd("vault", "read", "Prod1Database")',
        OUTPUT,
    ],
)
def test_a_fetched_password_passes_and_replaces_the_default(tmp_path, value):
    assert found(tmp_path, f"{{ login = {value} }}", before=DEPENDENCY, variable='default = "SECRET"') == []


@pytest.mark.parametrize(
    ("default", "findings"), [('"SECRET"', [("hardcoded-password", "unknown")]), ('""', []), ("null", [])]
)
def test_unknown_inputs_may_leave_the_default(tmp_path, default, findings):
    assert found(tmp_path, SOPS, variable=f"default = {default}") == findings


@pytest.mark.parametrize(
    ("variable", "value", "fails"),
    [("", '"SECRET"', True), ('default = "SECRET"', "var.p", True), ("", "var.p", False)],
)
def test_a_dependency_may_hand_on_a_written_password(tmp_path, variable, value, fails):
    other = f'variable "p" {{ {variable} }}\noutput "password" {{ value = {value} }}'
    findings = found(tmp_path, f"{{ login = {OUTPUT} }}", before=DEPENDENCY, other=other)
    assert findings == [("hardcoded-password", "fail")] * fails
