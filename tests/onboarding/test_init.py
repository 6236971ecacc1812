"""`policy-gate init`, and the check that follows it."""

import subprocess
import tomllib

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write

STACK = 'variable "acl" {}\nvariable "team" { default = "" }\n' + bucket("b", "var.acl")
PRIVATE, PUBLIC = 'acl = "private"\n', 'acl = "public-read"\n'
FINE = bucket("fine", '"private"')
BACKEND = 'terraform {\n  backend "s3" {}\n}\n'


class Repository:
    def __init__(self, folder):
        self.folder = folder / "repository"
        self.rules = write(folder / "rules", {"acl.rego": PUBLIC_ACL_RULE})
        subprocess.run(["git", "init", "-q", self.folder], check=True)

    def init(self, files, *arguments):
        self.run = gate("init", *arguments, cwd=write(self.folder, files))
        assert self.run.status == 0, self.run.err
        return tomllib.loads(self.folder.joinpath(*arguments, "policy-gate.toml").read_text("utf-8"))

    def verdicts(self, cwd="."):
        run = gate("check", "-r", "-j1", "-f", "json", "-p", self.rules, cwd=self.folder / cwd)
        assert run.report["errors"] == []
        return {stack["name"]: stack["verdict"] for stack in run.report["stacks"]}


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)


@pytest.mark.parametrize(
    "pattern",
    [
        "app/envs/{}.tfvars",
        "app/{}.tfvars",
        "app/terraform.{}.tfvars",
        "app/environments/{}/terraform.tfvars",
        "envs/{}.tfvars",
        "envs/{}/app.tfvars",
    ],
)
def test_each_variable_file_becomes_an_environment(repository, pattern):
    repository.init({"app/main.tf": STACK, pattern.format("prod"): PRIVATE, pattern.format("dev"): PUBLIC})
    assert repository.verdicts() == {"app:dev": "fail", "app:prod": "pass"}
    assert "Environments: dev, prod" in repository.run.out


def test_a_common_file_comes_first_and_other_files_are_left_alone(repository):
    files = {
        "main.tf": STACK,
        ".gitignore": "mine.tfvars\n",
        "common.tfvars": PUBLIC,
        "envs/prod.tfvars": PRIVATE,
        "envs/prod.backend.tfvars": 'team = "state"',
        "example.tfvars": PUBLIC,
        "mine.tfvars": PUBLIC,
        "package.json": '{"name": "x", "team": "y"}',
    }
    [stack] = repository.init(files)["stacks"]
    assert stack == {
        "path": ".",
        "var_files": ["common.tfvars"],
        "environments": {"prod": {"var_files": ["envs/prod.tfvars"]}},
    }
    assert "are deployed: envs/prod.backend.tfvars, example.tfvars\n" in repository.run.out


def test_a_stack_that_can_be_deployed_bare_is_still_checked_bare(repository):
    repository.init({"main.tf": STACK, "terraform.tfvars": PUBLIC, "prod.tfvars": PRIVATE})
    assert repository.verdicts() == {".:default": "fail", ".:prod": "pass"}


def test_plain_json_counts_if_it_sets_only_the_stacks_variables(repository):
    repository.init({"main.tf": STACK, "variables.json": '{"acl": "private"}'})
    assert repository.verdicts() == {".": "pass"}


def test_a_stack_that_reads_its_workspace_gets_one_for_each_environment(repository):
    template = 'variable "team" {}\n' + bucket(
        "b", 'terraform.workspace == "dev" ? "public-read" : "private"'
    )
    repository.init({"main.tf": template, "dev.tfvars": "team = 1", "prod.tfvars": "team = 2"})
    assert repository.verdicts() == {".:dev": "fail", ".:prod": "pass"}


@pytest.mark.parametrize(
    ("backend", "workspaces", "written"),
    [
        ("cloud", 'name = "prod"', None),
        ("cloud", "name = var.team", None),
        ('backend "remote"', 'name = "prod"', None),
        ("cloud", 'tags = ["shop"]', "dev"),
    ],
)
def test_no_workspace_is_guessed_where_the_backend_names_its_one(repository, backend, workspaces, written):
    template = f'variable "team" {{}}\nterraform {{\n{backend} {{\nworkspaces {{ {workspaces} }}\n}}\n}}\n'
    template += bucket("b", 'terraform.workspace == "prod" ? "public-read" : "private"')
    [stack] = repository.init({"main.tf": template, "dev.tfvars": 'team = "a"'})["stacks"]
    assert stack["environments"]["dev"].get("workspace") == written
    assert repository.verdicts() == {".:dev": "pass" if written else "fail"}


@pytest.mark.parametrize(
    ("file", "workspace"),
    [
        ("prod_eu.tfvars", "prod_eu"),
        ("envs/Prod.eu-1.tfvars", "Prod.eu-1"),
        ("envs/prod_eu/terraform.tfvars", "prod_eu"),
        ("prod/eu_1.tfvars", "prod-eu_1"),
    ],
)
def test_a_workspace_is_spelt_as_its_file_is(repository, file, workspace):
    template = STACK + 'output "o" { value = terraform.workspace }'
    [stack] = repository.init({"main.tf": template, file: PRIVATE})["stacks"]
    assert [each["workspace"] for each in stack["environments"].values()] == [workspace]


def test_files_as_people_save_and_name_them(repository):
    files = {
        '网 "站"/main.tf': STACK,
        '网 "站"/生产.tfvars': f"\ufeff{PRIVATE}".replace("\n", "\r\n").encode(),
    }
    repository.init({**files, "a[1]/examples/x/main.tf": bucket("b")})
    assert repository.verdicts() == {'网 "站":生产': "pass"}


def test_examples_and_vendored_code_are_left_out_but_checked_where_called(repository):
    files = {
        "live/main.tf": 'module "m" { source = "../vendor/used" }',
        "live/test/main.tf": FINE,
        "vendor/used/main.tf": bucket("b"),
        "vendor/spare/main.tf": STACK,
        "examples/x/main.tf": 'module "m" { source = "git::https://example.invalid/x.git" }',
    }
    config = repository.init(files)
    assert (config["exclude"], "fetch_modules" in config) == (["/vendor", "/examples"], False)
    assert repository.verdicts() == {"live": "fail", "live/test": "pass"}


@pytest.mark.parametrize(
    "files",
    [
        {"main.tf": STACK, "examples/x/main.tf": 'module "m" {\n  source = "../.."\n  acl = "private"\n}'},
        {"examples/x/main.tf": FINE},
        {"live/main.tf": FINE, "examples/x/main.tf": FINE + BACKEND},
    ],
    ids=["a module's", "all there is", "deployed"],
)
def test_examples_that_matter_stay(repository, files):
    assert "exclude" not in repository.init(files)
    assert repository.verdicts()["examples/x"] == "pass"


def test_the_hosts_of_modules_and_units_are_allowed_and_no_token_is_copied(repository):
    files = {
        "a/main.tf": 'locals { at = "git.example.invalid" }\n'
        'module "m" { source = "git::https://Hunter2@${local.at}/x.git" }',
        "b/terragrunt.hcl": 'terraform {\n  source = "git::git@units.example.invalid:x/y.git//m"\n}\n',
    }
    config = repository.init(files)
    hosts = config["modules"]["allow_hosts"]
    assert (config["fetch_modules"], hosts[:2]) == (True, ["git.example.invalid", "units.example.invalid"])
    assert "github.com" in hosts
    assert "Hunter2" not in repository.run.out + str(config)


def test_a_folder_within_a_repository_gets_paths_that_work_from_there(repository):
    files = {"infra/app/main.tf": STACK, "infra/app/prod.tfvars": PRIVATE, "infra/examples/main.tf": STACK}
    repository.init(files, "infra")
    assert "cd infra && policy-gate check -r" in repository.run.out
    assert repository.verdicts("infra") == {"infra/app:prod": "pass"}


def test_rules_of_ones_own_are_turned_on(repository):
    gate("policy", "new", "bucket-owner", cwd=repository.folder)
    assert repository.init({"main.tf": FINE})["policies"] == ["builtin", "policies"]


def test_the_printed_steps_lead_to_a_green_run(repository):
    repository.init({"main.tf": bucket("b"), "broken.json": "{"})
    lines = [
        line.split() for line in repository.run.out.splitlines() if line.startswith("     policy-gate check")
    ]
    assert [gate(*line[1:], cwd=repository.folder).status for line in lines] == [1, 1]
    config = repository.folder / "policy-gate.toml"
    config.write_text(config.read_text().replace("# baseline =", "baseline ="))
    assert gate("check", "-r", cwd=repository.folder).status == 0


def test_an_empty_repository_gets_a_config_and_nothing_is_overwritten(repository):
    assert repository.init({}) == {"fail_on": "high"}
    assert "Found no stack" in repository.run.out
    config = write(repository.folder, {"policy-gate.toml": "# mine"}) / "policy-gate.toml"
    again = gate("init", cwd=repository.folder)
    assert (again.status, "is there already" in again.err, config.read_text()) == (2, True, "# mine")


@pytest.mark.parametrize(("name", "other"), [("default", "prod"), ("shared", "prod"), ("global", "main")])
@pytest.mark.parametrize("end", [".tfvars", "/terraform.tfvars"])
def test_a_general_name_may_be_an_environments(repository, name, other, end):
    repository.init({"main.tf": STACK, f"envs/{name}{end}": PUBLIC, f"envs/{other}{end}": PRIVATE})
    assert repository.verdicts().items() >= {f".:{name}": "fail", f".:{other}": "pass"}.items()


def test_a_lone_variable_file_does_not_hide_defaults_that_can_be_deployed(repository):
    template = 'variable "acl" { default = "public-read" }\n' + bucket("b", "var.acl")
    repository.init({"main.tf": template, "dev.tfvars": PRIVATE})
    assert repository.verdicts() == {".:default": "fail", ".:dev": "pass"}


@pytest.mark.parametrize(
    ("one", "other", "second"),
    [
        ("eu-prod.tfvars", "eu/prod.tfvars", 'team = "a"'),
        ("eu-prod.tfvars", "eu_prod.tfvars", 'team = "a"'),
        ("eu-prod.tfvars", "envs/eu-prod.tfvars", PUBLIC),
    ],
)
def test_files_that_suggest_one_name_do_not_hide_each_other(repository, one, other, second):
    template = STACK.replace("{}", '{ default = "public-read" }')
    template += 'output "o" { value = terraform.workspace }'
    [stack] = repository.init({"main.tf": template, one: PRIVATE, other: second})["stacks"]
    workspaces = {each["workspace"] for each in stack["environments"].values()}
    assert workspaces == {"eu-prod", "eu_prod" if "_" in other else "eu-prod"}
    assert repository.verdicts() == {f".:eu-prod@{one}": "pass", f".:eu-prod@{other}": "fail"}


@pytest.mark.parametrize(
    ("more", "verdicts"),
    [
        ({"envs/prod/team.tfvars": 'team = "a"'}, {".:prod": "fail"}),
        (
            {"envs/prod/eu.tfvars": 'team = "a"', "envs/prod/us.tfvars": 'team = "b"'},
            {".:prod-eu": "fail", ".:prod-us": "pass"},
        ),
    ],
)
def test_the_files_of_an_environments_folder_are_checked_together(repository, more, verdicts):
    template = STACK.replace("var.acl", 'var.team == "a" ? var.acl : "private"')
    repository.init({"main.tf": template, "envs/prod/storage.tfvars": PUBLIC, **more})
    assert repository.verdicts() == verdicts
