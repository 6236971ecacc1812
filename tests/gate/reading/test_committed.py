"""Secrets in a backend block, and in variable files that git tracks."""

import subprocess

import pytest

from tests.support.cli import gate, write
from tests.support.clone import Clone
from tests.support.hcl_text import block

SECRET = "dummy-Passw0rd"
TEMPLATE = """variable "login" {}
resource "huaweicloud_dcs_instance" "cache" {
  password = var.login
}
"""
VALUES = f'# The cache\nlogin = "{SECRET}"\n'
ONLY = ("--select", "committed-secret")


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path):
    write(tmp_path, {"main.tf": TEMPLATE, "terraform.tfvars": VALUES})
    git(tmp_path, "init")
    return tmp_path


def found(folder, *options):
    report = gate("check", "-f", "json", *options, cwd=folder).report
    return [
        (each["status"], each["location"]["file"], each["location"]["line"]) for each in report["findings"]
    ]


def test_a_secret_fails_once_git_tracks_its_file(repository):
    assert found(repository, *ONLY) == []
    git(repository, "add", ".")
    assert found(repository, *ONLY) == [("fail", "terraform.tfvars", 2)]
    assert found(repository, *ONLY, "--var", "login=other") == [("fail", "terraform.tfvars", 2)]


def test_an_overridden_secret_counts_unless_it_is_a_placeholder(repository):
    names = ("db_password", "api_token", "stage", "flavor", "word", "env")
    template = TEMPLATE.replace("  password", '  count = var.stage == "production" ? 1 : 0\n  password')
    template += "".join(f'variable "{name}" {{}}\n' for name in names)
    template += block('resource "huaweicloud_dcs_instance" "b"', 'password = "${var.word}-${var.env}"')
    lost = {"db_password": "dummy-Other", "login": SECRET, "api_token": "change-me", "stage": "staging"}
    lost |= {"flavor": "redis.ha.large", "word": "dummy-word"}
    values = "".join(f'{name} = "{text}"\n' for name, text in lost.items())
    write(repository, {"main.tf": template, "terraform.tfvars": values})
    git(repository, "add", ".")
    write(repository, {"own.auto.tfvars": "".join(f'{name} = "production"\n' for name in lost)})
    run = gate("check", "-f", "json", *ONLY, cwd=repository)
    assert {each["resource"]: each["status"] for each in run.findings} == {
        "var.db_password": "fail",
        "var.login": "fail",
        "var.word": "unknown",
    }
    assert "dummy" not in run.out + run.err


def test_a_secret_stays_committed_while_allowed_values_are_tried(repository):
    allowed = block("validation", 'condition = contains(["0", "o"], var.env)', 'error_message = "No."')
    template = TEMPLATE.replace("var.login", 'replace(var.login, "0", var.env)')
    write(repository, {"main.tf": template + block('variable "env"', allowed)})
    git(repository, "add", ".")
    assert gate("check", *ONLY, cwd=repository).status == 1


@pytest.mark.parametrize(
    ("password", "value", "fails"),
    [
        ("base64decode(var.login)", '"ZHVtbXktUGFzc3cwcmQ="', True),
        ('"${var.login}-prod"', f'"{SECRET}"', True),
        ('"${var.login}-${terraform_data.a.id}"', f'"{SECRET}"', True),
        ("substr(sha256(var.login), 0, 16)", f'"{SECRET}"', True),
        ("jsondecode(var.login).word", f'"{{\\"word\\": \\"{SECRET}\\"}}"', True),
        ("var.login", "83749261", True),
        ('"${var.login}-${var.password}"', '"production"', False),
        ('var.login == "production" ? var.password : null', '"production"', False),
        ("jsonencode({ user = var.login, password = var.password })", '"production"', False),
    ],
)
def test_a_secret_counts_however_it_is_changed_before_use(repository, password, value, fails):
    others = 'variable "password" {}\nresource "terraform_data" "a" {}\n'
    template = TEMPLATE.replace("var.login", password) + others
    write(repository, {"main.tf": template, "terraform.tfvars": f"login = {value}\n"})
    git(repository, "add", ".")
    assert found(repository, *ONLY) == [("fail", "terraform.tfvars", 1)] * fails
    shown = gate("check", *ONLY, cwd=repository).out
    assert SECRET not in shown
    assert value.strip('"') not in shown


@pytest.mark.parametrize(
    ("password", "value", "status"),
    [
        ("var.login[var.env]", f'{{ dev = "{SECRET}", prod = "dummy-Other" }}', "fail"),
        ("var.login[var.env].word", f'{{ dev = {{ word = "{SECRET}" }} }}', "fail"),
        ("var.login[var.env].word", '{ dev = { word = "", user = "production" } }', None),
        ('lookup(var.login, var.env, "")', f'{{ dev = "{SECRET}" }}', "fail"),
        ('"${var.login}-${var.env}"', f'"{SECRET}"', "fail"),
        ('"${var.login}-${var.env}"', '"dummy-word"', "unknown"),
        ('"${var.login}-${var.env}"', '"app"', None),
        ('"${var.login[var.env]}!"', f'{{ dev = "{SECRET}" }}', "unknown"),
        ('replace(var.login, "0", var.env)', f'"{SECRET}"', "unknown"),
    ],
)
def test_a_secret_that_an_unknown_picks_or_changes_does_not_pass(repository, password, value, status):
    template = TEMPLATE.replace("var.login", password) + 'variable "env" {}\n'
    write(repository, {"main.tf": template, "terraform.tfvars": f"login = {value}\n"})
    git(repository, "add", ".")
    run = gate("check", "-f", "json", *ONLY, cwd=repository)
    assert [each["status"] for each in run.findings] == ([status] if status else [])
    assert run.status == bool(status)
    assert "dummy" not in run.out + run.err + gate("check", cwd=repository).out


@pytest.mark.parametrize(
    ("name", "value", "fails"),
    [
        ("api_key", "3f2504e0-4f89-41d3-9a0c-0305e82c3301", True),
        ("secret_key", "/K7MDENG/bPxRfiCYEXAMPLEKEYwJalrXUtnFEMI", True),
        ("encryption_key", "3f2504e0-4f89-41d3-9a0c-0305e82c3301", False),
        ("private_key", "/Users/Ann/keys/deploy", False),
        ("api_key", "./keys/api.txt", False),
    ],
)
def test_an_id_or_a_path_passes_only_where_it_points_to_a_key(repository, name, value, fails):
    write(repository, {"main.tf": f'variable "{name}" {{}}', "terraform.tfvars": f'{name} = "{value}"'})
    git(repository, "add", ".")
    assert found(repository, *ONLY) == [("fail", "terraform.tfvars", 1)] * fails


def test_a_named_file_is_judged_by_its_own_path(repository):
    write(repository, {"env/[a].tfvars": VALUES, "env/a.tfvars": VALUES})
    git(repository, "add", "main.tf", "env/a.tfvars")
    assert found(repository, *ONLY, "--var-file", "env/a.tfvars") == [("fail", "env/a.tfvars", 2)]
    assert found(repository, *ONLY, "--var-file", "env/[a].tfvars") == []


def test_a_terragrunt_input_counts_only_if_it_is_written_out(repository, monkeypatch):
    monkeypatch.setenv("TOKEN", "dummy-token")
    files = {
        "root.hcl": 'inputs = {\n  db_password = "dummy-Other"\n  api_token = get_env("TOKEN")\n}',
        "unit/terragrunt.hcl": 'include "root" { path = find_in_parent_folders("root.hcl") }',
        "unit/main.tf": 'variable "db_password" {}\nvariable "api_token" {}',
    }
    write(repository, files)
    git(repository, "add", ".")
    assert found(repository, "unit", *ONLY) == [("fail", "root.hcl", 2)]


@pytest.mark.parametrize(
    ("value", "is_committed"),
    [
        ('read_terragrunt_config("../env.hcl").locals.word', True),
        ('yamldecode(file("../tracked.yaml")).word', True),
        ('"dummy-Passw0rd-${lower("X")}"', True),
        ('base64decode("ZHVtbXktUGFzc3cwcmQ=")', True),
        ('yamldecode(file("../ignored.yaml")).word', False),
        ('"${yamldecode(file("../ignored.yaml")).word}-x"', False),
        ('"${get_env("WORD")}-x"', False),
    ],
)
def test_an_input_is_followed_to_the_files_that_it_is_made_from(repository, monkeypatch, value, is_committed):
    monkeypatch.setenv("WORD", "dummy-Given1")
    files = {
        "env.hcl": block("locals", f'word = "{SECRET}"'),
        "tracked.yaml": f"word: {SECRET}",
        "unit/terragrunt.hcl": f"inputs = {{ db_password = {value} }}",
        "unit/main.tf": 'variable "db_password" {}',
    }
    write(repository, {**files, "ignored.yaml": "word: dummy-Other1"})
    git(repository, "add", *files)
    assert found(repository, "unit", *ONLY) == [("fail", "unit/terragrunt.hcl", 1)] * is_committed


def test_no_program_that_the_repository_configures_is_run(repository):
    write(repository, {".gitattributes": "*.tfvars filter=mark"})
    git(repository, "add", ".")
    for setting in ("core.fsmonitor", "filter.mark.clean", "filter.mark.smudge"):
        git(repository, "config", setting, "touch ran")
    write(repository, {"terraform.tfvars": VALUES + "\n"})
    assert found(repository, *ONLY) == [("fail", "terraform.tfvars", 2)]
    assert not (repository / "ran").exists()


def test_it_is_undecided_if_git_cannot_answer(repository):
    (repository / ".git/index").write_text("broken")
    run = gate("check", *ONLY, cwd=repository)
    assert run.status == 1
    assert "git cannot say whether it tracks the file" in run.out + run.err
    assert found(repository, *ONLY) == [("unknown", "terraform.tfvars", 2)]


@pytest.mark.parametrize("output", ["text", "json", "sarif", "markdown", "html", "junit", "baseline"])
def test_no_report_shows_the_secrets(repository, output):
    backend = f"""terraform {{
      backend "pg" {{ conn_str = "postgres://state:{SECRET}1@db/state" }}
    }}
    variable "users" {{}}"""
    users = 'users = [{ name = "app", password = "dummy-Other" }]'
    write(repository, {"backend.tf": backend, "users.auto.tfvars": users})
    git(repository, "add", ".")
    run = gate("check", "-f", output, *ONLY, cwd=repository)
    assert all(address in run.out for address in ("var.login", "var.users"))
    assert "dummy" not in run.out + run.err


def test_a_backends_secret_fails_only_where_the_template_holds_it(tmp_path):
    def backend(kind, argument):
        return f'terraform {{\n  backend "{kind}" {{\n    {argument}\n  }}\n}}\n'

    files = {
        "address/main.tf": backend("pg", f'conn_str = "postgres://state:{SECRET}@db/state"'),
        "default/main.tf": backend("s3", "secret_key = var.k") + f'variable "k" {{ default = "{SECRET}" }}',
        "cloud/main.tf": f'terraform {{\n  cloud {{\n    token = "{SECRET}"\n  }}\n}}\n',
        "sister/main.tf": backend("s3", f'secret_key = "{SECRET}"') + 'resource "sbercloud_vpc" "v" {}',
        "unit/main.tf": backend("s3", 'bucket = "state"'),
        "unit/terragrunt.hcl": f'remote_state {{\n  backend = "s3"\n  config = {{ token = "{SECRET}" }}\n}}',
        "given/main.tf": backend("s3", "secret_key = var.k") + 'variable "k" {}',
        "given/terraform.tfvars": f'k = "{SECRET}"',
        "both/main.tf": backend("s3", f'secret_key = "{SECRET}"') + 'variable "k" {}',
        "both/terraform.tfvars": f'k = "{SECRET}"',
        "fallback/main.tf": backend("s3", f'token = var.k != "" ? var.k : "{SECRET}"') + 'variable "k" {}',
        "encoded/main.tf": backend("s3", 'token = base64decode("ZHVtbXk=")'),
        "chosen/main.tf": backend("s3", 'token = var.k == "none" ? "" : var.k') + 'variable "k" {}',
        "missing/main.tf": backend("s3", "secret_key = var.k") + 'variable "k" {}',
        "file/main.tf": backend("gcs", 'credentials = "account.json"'),
        "plain/main.tf": backend("pg", 'conn_str = "postgres://db/state"'),
        "waived/main.tf": backend(
            "s3", 'token = "dummy-token" # policy-gate:waive backend-hardcoded-credentials It is a fake'
        ),
    }
    options = ("-r", "--select", "backend-hardcoded-credentials", "-f", "json")
    run = gate("check", *options, cwd=write(tmp_path, files))
    assert sorted(
        (each["location"]["file"], each["location"]["line"], each["status"]) for each in run.findings
    ) == [
        ("address/main.tf", 3, "fail"),
        ("both/main.tf", 3, "fail"),
        ("cloud/main.tf", 3, "fail"),
        ("default/main.tf", 3, "fail"),
        ("encoded/main.tf", 3, "fail"),
        ("fallback/main.tf", 3, "fail"),
        ("sister/main.tf", 3, "fail"),
        ("unit/terragrunt.hcl", 3, "fail"),
        ("waived/main.tf", 3, "waived"),
    ]
    assert "ZHVtbXk" not in run.out + run.err
    assert "dummy" not in run.out + run.err


def state(argument, *more, kind="s3"):
    return "\n".join([block("terraform", block(f'backend "{kind}"', argument)), 'variable "k" {}', *more])


def key(expression, local="null"):
    return state(f"secret_key = {expression}", block("locals", f"a = {local}"))


def remote_state(expression):
    config = f'backend = "s3"\nconfig = {{ secret_key = {expression} }}'
    generate = 'generate = { path = "b.tf", if_exists = "overwrite" }'
    return {"main.tf": 'variable "k" {}', "terragrunt.hcl": block("remote_state", f"{config}\n{generate}")}


WRITTEN = [
    key('"Zq8plum"'),
    key("local.a", 'var.k != "" ? var.k : "Zq8plum"'),
    key("local.a.key", '{ key = coalesce(var.k, "Zq8plum") }'),
    key("local.a[var.k]", '{ dev = "", prod = "Zq8plum" }'),
    key("trimspace(local.a)", 'try(var.k.key, "Zq8plum")'),
    key('join("", ["Zq8plum", "7Yw"])'),
    key('"${local.a}7Yw"', '"Zq8plum"'),
    key("coalesce(var.k, local.a)", 'format("%s%s", "Zq8plum", "7Yw")'),
    state('secret_key = "${var.j}7Yw"', 'variable "j" { default = "Zq8plum" }'),
    state('conn_str = "postgres://state:Zq8plum@${var.k}/state"', kind="pg"),
    state('conn_str = coalesce(var.k, "postgres://state:Zq8plum@db/state")', kind="pg"),
    state('assume_role_with_web_identity = { web_identity_token = coalesce(var.k, "Zq8plum") }'),
]
BACKEND = ("--select", "backend-hardcoded-credentials")


IN_UNITS = ['"Zq8plum"', 'get_env("KEY", "Zq8plum")', 'join("", ["Zq8plum", "7Yw"])']


@pytest.mark.parametrize("files", [*({"main.tf": each} for each in WRITTEN), *map(remote_state, IN_UNITS)])
def test_a_backends_secret_fails_however_it_is_written_and_another_is_new(tmp_path, files):
    clone = Clone(tmp_path).propose(
        {"policy-gate.toml": "", **files},
        {name: f"# Moved\n{text}" for name, text in files.items()},
    )
    assert clone.review().status == 0
    runs = [gate("check", "-f", each, cwd=clone.folder) for each in ("json", "html", "baseline")]
    assert [each["status"] for each in runs[0].findings] == ["fail"]
    clone.commit({name: text.replace("Zq8plum", "Vb3plum") for name, text in files.items()})
    assert (review := clone.review()).status == 1
    assert not any("plum" in each.out + each.err for each in (*runs, review))
    assert gate("check", "-f", "baseline", cwd=clone.folder).out == runs[-1].out


@pytest.mark.parametrize("given", [{}, {"TF_VAR_k": "Zq8plum", "KEY": "Zq8plum"}])
@pytest.mark.parametrize(
    "files",
    [
        *(
            {"main.tf": each, "key.txt": "Vb3plum", "keys.json": '{"key": "Vb3plum"}'}
            for each in (
                key("local.a", 'var.k == "none" ? "" : var.k'),
                key("local.a.key", '{ key = var.k, region = "eu" }'),
                key('"${var.k}=="'),
                key('replace(var.k, " ", "+")'),
                key('trimspace(file("key.txt"))'),
                key('jsondecode(file("keys.json"))["key"]'),
                key('lookup({ key = var.k }, "key", null)'),
                key('join("", [for each in split(",", var.k) : each])'),
                state('conn_str = "postgres://state:${var.k}@db/state"', kind="pg"),
                state('key = "${local.a}/state"', 'locals { a = "prod" }'),
            )
        ),
        remote_state('get_env("KEY", "")'),
        remote_state('get_env("KEY")') | {"policy-gate.toml": 'terragrunt_env = ["KEY"]'},
        remote_state('run_cmd("vault", "read")'),
    ],
)
def test_a_backends_secret_that_comes_from_elsewhere_passes(tmp_path, monkeypatch, files, given):
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    run = gate("check", *BACKEND, cwd=write(tmp_path, files))
    assert run.status == 0, run.out


def test_a_connections_secret_from_what_was_not_read_is_undecided(tmp_path):
    arguments = {
        "file": 'private_key = file(abspath("key.pem"))',
        "module": "password = module.far.password",
        "written": f'password = "{SECRET}"',
        "home": 'private_key = file(pathexpand("~/key.pem"))',
    }
    main = block('module "far"', 'source = "acme/far/huaweicloud"')
    for name, argument in arguments.items():
        main += block(f'resource "terraform_data" "{name}"', block("connection", argument))
    write(tmp_path, {"main.tf": main, "key.pem": "k"})
    run = gate("check", "-f", "json", "--select", "connection-*", cwd=tmp_path)
    assert {each["resource"]: each["status"] for each in run.findings if each["blocking"]} == {
        "terraform_data.file": "unknown",
        "terraform_data.module": "unknown",
        "terraform_data.written": "fail",
    }
