"""Terragrunt's units in each command."""

import subprocess
import sys

import pytest

from tests.support.archives import zip_of
from tests.support.cli import bucket, gate, write
from tests.support.clone import CONFIG, Clone
from tests.support.hcl_text import block, condition
from tests.support.project import Project, notes
from tests.support.terragrunt import BUCKET, ROOT, SOURCE

UNIT = "live/prod/terragrunt.hcl"
MODULE = {"modules/m/main.tf": BUCKET}
OPEN_BY_DEFAULT = {"modules/m/main.tf": BUCKET.replace("private", "public-read")}


def unit(acl, start=""):
    return f"{start}{SOURCE}inputs = {{\n  acl = {acl}\n}}\n"


def verdicts(run):
    return {each["name"]: each["verdict"] for each in run.report["stacks"]}


@pytest.mark.parametrize(
    ("arguments", "cwd"), [(["-r"], "."), (["live/prod"], "."), ([UNIT], "."), ([], "live/prod")]
)
def test_a_unit_is_checked_with_its_inputs_under_one_name(project, arguments, cwd):
    run = project.check({**MODULE, UNIT: unit('"public-read"')}, *arguments, cwd=cwd)
    [finding] = run.findings
    assert (run.status, verdicts(run), notes(run)) == (1, {"live/prod": "fail"}, "")
    assert finding["location"]["file"] == "modules/m/main.tf"
    steps = [(each["what"], each["file"], each["line"], each["value"]) for each in finding["trace"]]
    assert steps == [("inputs.acl", UNIT, 5, '"public-read"')]


def test_a_report_does_not_depend_on_where_the_checkout_lies(tmp_path):
    files = {**MODULE, UNIT: unit('"public-${get_terragrunt_dir()}"')}
    first, second = (Project(tmp_path / name).check(files, "-r").report for name in ("a", "b"))
    assert (first["findings"], first["stacks"]) == (second["findings"], second["stacks"])
    assert first["findings"][0]["message"] == "The ACL is public-/repository/live/prod"


def test_a_search_takes_neither_shared_files_nor_the_units_modules_for_stacks(project):
    files = {
        "modules/m/main.tf": 'variable "acl" { default = "public-read" }\nterraform {\n  backend "s3" {}\n}\n'
        'module "inner" {\n  source = "../inner"\n  acl = var.acl\n}',
        "modules/inner/main.tf": OPEN_BY_DEFAULT["modules/m/main.tf"],
        "modules/unused/main.tf": BUCKET,
        "vendor/m/main.tf": OPEN_BY_DEFAULT["modules/m/main.tf"],
        "policy-gate.toml": '[modules.sources]\n"acme/m/cloud" = "vendor/m"',
        "live/terragrunt.hcl": unit('"private"'),
        "settings/terragrunt.hcl": 'locals {\n  acl = "private"\n}',
        UNIT: "include {\n  path = find_in_parent_folders()\n}",
        "live/prod/.terragrunt-cache/x/terragrunt.hcl": unit('"public-read"'),
        "live/test/terragrunt.hcl": unit(
            "local.acl", 'locals {\n acl = read_terragrunt_config("../../settings").locals.acl\n}\n'
        ),
        "live/copy/terragrunt.hcl": 'include {\n  path = "../original/terragrunt.hcl"\n}',
        "live/original/terragrunt.hcl": unit('"private"'),
        "live/far/terragrunt.hcl": (
            'terraform {\n source = "tfr:///acme/m/cloud"\n}\ninputs = { acl = "private" }'
        ),
    }
    run = project.check(files, "-r")
    stacks = ["live/copy", "live/far", "live/original", "live/prod", "live/test", "modules/unused"]
    assert (run.status, verdicts(run)) == (0, dict.fromkeys(stacks, "pass"))


def test_a_unit_that_only_generates_its_code_stays_one_when_another_reads_it(project):
    made = f'generate "g" {{\n path = "g.tf"\n if_exists = "error"\n contents = <<E\n{bucket("b")}E\n}}'
    reading = 'locals {\n  other = read_terragrunt_config("../made")\n}\n'
    run = project.check({**MODULE, UNIT: reading + SOURCE, "live/made/terragrunt.hcl": made}, "-r")
    assert verdicts(run) == {"live/made": "fail", "live/prod": "pass"}
    assert run.findings[0]["location"]["file"] == "live/made/terragrunt.hcl"


def test_a_unit_that_cannot_be_read_does_not_hide_the_others(project):
    files = {
        **MODULE,
        UNIT: unit('"public-read"'),
        "live/bad/terragrunt.hcl": "input = {}",
        "s/terragrunt.stack.hcl": "",
    }
    run = project.check(files, "-r")
    assert (run.status, verdicts(run)) == (2, {"live/bad": "error", "live/prod": "fail", "s": "error"})


def test_a_variable_file_that_a_unit_reads_is_not_called_unread(project):
    inputs = 'inputs = jsondecode(read_tfvars_file("../read.tfvars"))'
    run = project.check(
        {**MODULE, UNIT: SOURCE + inputs, "live/read.tfvars": "", "live/unread.tfvars": ""}, "-r"
    )
    assert "the variable file live/unread.tfvars," in notes(run)


def test_a_file_of_a_unit_that_is_checked_alone_gets_a_note(project):
    run = project.check({"u/main.tf": BUCKET, "u/terragrunt.hcl": ""}, "u/main.tf")
    assert "The Terragrunt file beside it is not read" in notes(run)


@pytest.mark.parametrize("after", ['"public-read"', '//m"'])
def test_a_waiver_on_an_input_or_the_source_covers_that_unit_alone(project, after):
    waived = unit('"public-read"').replace(after, f"{after} # policy-gate:waive public-acl a web site")
    run = project.check({**MODULE, UNIT: waived, "live/test/terragrunt.hcl": unit('"public-read"')}, "-r")
    assert verdicts(run) == {"live/prod": "pass", "live/test": "fail"}


def test_an_unknown_input_blocks_and_says_why(project):
    run = project.check({**MODULE, UNIT: unit('get_env("BUCKET_ACL")')}, "-r")
    assert (run.status, run.findings[0]["status"]) == (1, "unknown")
    assert "$BUCKET_ACL is not set" in run.findings[0]["hint"]


@pytest.mark.parametrize(
    "text",
    [
        unit('run_cmd("read", "ONE")'),
        unit('get_env("ONE")'),
        SOURCE
        + 'generate "g" {\n path = "main.tf"\n if_exists = "overwrite"\n contents = <<E\n'
        + bucket("b", '"${run_cmd("read")}ONE"')
        + "E\n}",
    ],
)
def test_a_baseline_excuses_an_unknown_until_it_is_edited(project, text):
    first = project.run({**MODULE, UNIT: text}, "-r", "-f", "baseline")
    write(project.folder, {"baseline.json": first.out})
    statuses = [
        project.check({UNIT: each}, "-r", "--baseline", "baseline.json").status
        for each in (f"# a comment\n{text}", text.replace("ONE", "TWO"))
    ]
    assert (first.status, statuses) == (1, [0, 1])


def test_all_values_are_tried_only_for_what_the_inputs_leave_out(project):
    module = (
        bucket("b", 'var.open ? "public-read" : "private"')
        + 'variable "open" {\n type = bool\n default = false\n}'
    )
    files = {
        "modules/m/main.tf": module,
        UNIT: SOURCE + "inputs = { open = false }",
        "live/test/terragrunt.hcl": SOURCE,
    }
    assert verdicts(project.check(files, "-r", "--all-values")) == {"live/prod": "pass", "live/test": "fail"}


def test_a_source_that_the_environment_replaces_is_noted(project, monkeypatch):
    monkeypatch.setenv("TG_SOURCE_MAP", "a=b")
    assert "TG_SOURCE_MAP changes what Terragrunt deploys" in notes(
        project.check({**MODULE, UNIT: SOURCE}, "-r")
    )


def test_outside_a_repository_nothing_is_assumed_of_the_folders_above(tmp_path):
    inputs = (
        'inputs = read_terragrunt_config(find_in_parent_folders("env.hcl", "none"), { inputs = {} }).inputs'
    )
    write(
        tmp_path,
        {"env.hcl": 'inputs = { acl = "public-read" }', "u/main.tf": BUCKET, "u/terragrunt.hcl": inputs},
    )
    alone = gate("inspect", "u", cwd=tmp_path)
    assert (alone.status, "--root" in alone.err) == (2, True)
    assert '"acl": "public-read"' in gate("inspect", "u", "--root", ".", cwd=tmp_path).out


@pytest.mark.parametrize(
    "inputs",
    [
        'acl = "public-read", password = "hunter2hunter2"',
        'acl = "public-${local.password}", password = local.password',
        'acl = "public-${local.password}", undeclared_token = local.password',
        'acl = "public-${local.plain}", marked = local.plain',
        'acl = "public-${sensitive(local.plain)}"',
        'acl = "public-read", marked = "hunter2hunter2", broken = 1 + "x"',
        'acl = "public-read", password = hunter2hunter2',
        "acl = {}[local.password]",
        'acl = "public-read", password = tonumber("hunter2hunter2")',
    ],
)
def test_no_secret_is_shown(project, inputs):
    module = BUCKET + (
        '    variable "password" { default = "" }\n    variable "marked" {\n'
        ' sensitive = true\n default = ""\n}'
    )
    secrets = 'locals {\n  password = "hunter2hunter2"\n  plain = "hunter2hunter2"\n}\n'
    files = {"modules/m/main.tf": module, UNIT: f"{secrets}{SOURCE}inputs = {{ {inputs} }}"}
    for run in (project.check(files, "-r"), gate("inspect", "live/prod", cwd=project.folder)):
        assert "live/prod" in run.out
        assert "hunter2" not in run.out + run.err


def test_a_zip_with_a_unit_at_its_top_is_checked_with_its_inputs(project):
    files = {
        "main.tf": bucket("b", "var.acl") + 'variable "acl" { default = "private" }',
        "terragrunt.hcl": 'inputs = { acl = "public-read" }',
    }
    (project.folder / "u.zip").write_bytes(zip_of(files))
    assert project.check({}, "u.zip").status == 1


@pytest.mark.parametrize("command", [["check", "--target", "rfs"], ["deploy", "--stack", "s", "--dry-run"]])
def test_rfs_is_sent_no_unit(project, command):
    write(project.folder, {"u/main.tf": BUCKET, "u/terragrunt.hcl": 'inputs = { acl = "private" }'})
    run = gate(*command, "u", "-p", "rules", "--region", "cn-north-4", cwd=project.folder)
    assert run.status == 2
    assert "RFS would deploy it without its inputs" in run.out + run.err


def test_the_reader_is_not_imported_for_other_stacks(tmp_path):
    write(tmp_path, {"main.tf": BUCKET})
    code = "import sys; from policy_gate.cli.root import run; run(['inspect']); print(list(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert "policy_gate.terraform" in done.stdout
    assert "policy_gate.terragrunt" not in done.stdout


LIVE = {
    "modules/m/main.tf": BUCKET + '    output "acl" { value = var.acl }',
    "root.hcl": 'inputs = { acl = trimspace(file("acl.txt")) }',
    "acl.txt": "private",
    UNIT: ROOT + SOURCE,
    "live/follower/terragrunt.hcl": unit(
        "dependency.d.outputs.acl", 'dependency "d" {\n  config_path = "../own"\n}\n'
    ),
    "live/own/terragrunt.hcl": unit('"private"'),
}


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({"root.hcl": 'inputs = { acl = "public-read" }'}, ["live/prod"]),
        ({"acl.txt": "public-read"}, ["live/prod"]),
        ({"live/own/terragrunt.hcl": unit('"public-read"')}, ["live/follower", "live/own"]),
        ({"live/new/terragrunt.hcl": unit('"public-read"')}, ["live/new"]),
        ({"modules/m/terraform.tfvars": 'acl = "public-read"'}, ["live/follower", "live/own", "live/prod"]),
        ({"README.md": "words"}, []),
    ],
)
def test_a_change_affects_the_units_that_read_it(tmp_path, change, failing):
    run = Clone(tmp_path).propose(LIVE, change).review()
    assert verdicts(run) == dict.fromkeys(failing, "fail")
    assert sorted(each["stack"] for each in run.report["change"]["new"]) == failing


def test_a_pull_request_reads_only_the_variables_that_the_base_branch_allows(tmp_path, monkeypatch):
    for name in ("PRIVATE_NOTE", "STAGE", "TG_STAGE"):
        monkeypatch.setenv(name, f"public-value-of-{name}")
    base = {**MODULE, UNIT: SOURCE, "policy-gate.toml": CONFIG + 'terragrunt_env = ["STAGE"]'}
    change = {
        f"live/{name}/terragrunt.hcl": unit(f'get_env("{name}", "private")')
        for name in ("PRIVATE_NOTE", "STAGE", "TG_STAGE")
    }
    change["policy-gate.toml"] = CONFIG + 'terragrunt_env = ["*"]'
    run = Clone(tmp_path).propose(base, change).review()
    found = {each["stack"]: each["status"] for each in run.report["change"]["new"]}
    assert found == {"live/PRIVATE_NOTE": "unknown", "live/STAGE": "fail", "live/TG_STAGE": "fail"}
    assert "value-of-PRIVATE_NOTE" not in run.out


def only(command, line):
    return f'extra_arguments "{command}" {{\ncommands = ["{command}"]\n{line}\n}}\n'


OPEN, CLOSED = (f'arguments = ["-var=acl={acl}"]' for acl in ("public-read", "private"))


@pytest.mark.parametrize(
    ("blocks", "inputs", "default", "status"),
    [
        (only("apply", OPEN) + only("plan", CLOSED), "", "", 1),
        (only("plan", CLOSED) + only("apply", OPEN), "", "", 1),
        (only("apply", 'env_vars = { TF_VAR_acl = "public-read" }') + only("plan", CLOSED), "", "", 1),
        (only("plan", OPEN) + only("apply", CLOSED), "", "", 1),
        (only("apply", CLOSED) + only("plan", OPEN), "", "", 1),
        (only("apply", CLOSED), 'acl = "public-read"', "", 1),
        (only("apply", CLOSED), "", 'default = "public-read"', 1),
        (only("apply", CLOSED), 'acl = run_cmd("x")', "", 1),
        (only("plan", CLOSED), 'acl = "public-read"', "", 1),
        (only("plan", CLOSED), "", 'default = "public-read"', 1),
        (only("plan", OPEN), 'acl = "private"', "", 1),
        (only("plan", OPEN), 'acl = "private"', condition("validation", 'var.acl == "private"'), 2),
        (only("plan", CLOSED), 'acl = "log-delivery-write"', "", 0),
        (only("plan", CLOSED), "", "", 0),
        (only("apply", CLOSED), "", "", 0),
        (only("plan", OPEN), "", "", 1),
        (only("plan", CLOSED), 'acl = "private"', "", 0),
    ],
)
def test_what_plan_gets_and_what_apply_gets_must_both_pass(project, blocks, inputs, default, status):
    files = {
        "live/prod/main.tf": bucket("b", "var.acl") + block('variable "acl"', default),
        UNIT: f"terraform {{\n{blocks}}}\ninputs = {{ {inputs} }}",
    }
    assert project.check(files, "-r").status == status


@pytest.mark.parametrize(("added", "status"), [("a", 0), ("b", 1)])
def test_a_saved_plans_grant_is_compared_for_each_allowed_value(tmp_path, added, status):
    def run(user, *options):
        main = (
            block('variable "e"', 'default = "dev"', condition("validation", 'contains(["dev", "x"], var.e)'))
            + block('variable "user"', 'default = "a"')
            + 'data "huaweicloud_identity_group" "g" { name = "admin" }\n'
            + block(
                'resource "huaweicloud_identity_group_membership" "r"',
                'group = data.huaweicloud_identity_group.g.id\nusers = [var.e == "x" ? var.user : "a"]',
            )
        )
        planned = only("plan", f'arguments = ["-var=user={user}"]')
        files = {"live/prod/main.tf": main, UNIT: f"terraform {{\n{planned}}}"}
        return gate("check", "-r", "--all-values", *options, cwd=write(tmp_path, files)).status

    assert run("a", "-o", "baseline=known.json") == 1
    assert run(added, "--baseline", "known.json") == status


@pytest.mark.parametrize("command", ["plan", "apply"])
def test_a_secret_that_only_one_command_gets_is_not_quoted(project, command):
    blocks = only(command, 'arguments = ["-var=word=Zq8plum2X", "-var=acl=public-read"]')
    files = {
        "live/prod/main.tf": bucket("b", "var.acl")
        + block('variable "acl"', 'default = "public-read-write"')
        + block('variable "word"', 'sensitive = true\ndefault = ""'),
        UNIT: f"terraform {{\n{blocks}}}",
    }
    result = project.run(files, "-r")
    assert result.status == 1
    assert "plum2X" not in result.out + result.err


@pytest.mark.parametrize(("planned", "applied"), [("prod", "dev"), ("dev", "prod")])
def test_the_workspaces_of_plan_and_apply_are_both_checked(project, planned, applied):
    selecting = 'env_vars = { TF_WORKSPACE = "%s" }'
    blocks = only("plan", selecting % planned) + only("apply", selecting % applied)
    main = bucket("b", 'terraform.workspace == "prod" ? "public-read" : "private"')
    assert project.check({"live/prod/main.tf": main, UNIT: f"terraform {{\n{blocks}}}"}, "-r").status == 1


def test_a_finding_is_reported_once_and_says_if_only_a_saved_plan_has_it(project):
    main = bucket("a") + bucket("b", "var.acl") + block('variable "acl"', 'default = "private"')
    run = project.check({"live/prod/main.tf": main, UNIT: f"terraform {{\n{only('plan', OPEN)}}}"}, "-r")
    assert [(each["resource"][-1], "saved plan" in (each["hint"] or "")) for each in run.findings] == [
        ("a", False),
        ("b", True),
    ]


@pytest.mark.parametrize(("line", "found"), [(OPEN, ["unknown"]), (CLOSED, [])])
def test_outputs_that_differ_between_plan_and_apply_are_unknown(project, line, found):
    files = {
        **MODULE,
        "live/base/main.tf": 'variable "acl" { default = "private" }\noutput "acl" { value = var.acl }',
        "live/base/terragrunt.hcl": f"terraform {{\n{only('plan', line)}}}",
        UNIT: unit("dependency.base.outputs.acl", 'dependency "base" { config_path = "../base" }\n'),
    }
    assert [each["status"] for each in project.check(files, "-r").findings] == found


@pytest.mark.parametrize("change", [{"plan.tfvars": 'list = "c.txt"'}, {"b.txt": "public-read"}])
def test_a_change_to_what_only_plan_reads_is_new(tmp_path, change):
    blocks = only("plan", 'required_var_files = ["plan.tfvars"]')
    base = {
        "main.tf": bucket("b", "file(var.list)") + block('variable "list"', 'default = "a.txt"'),
        "terragrunt.hcl": f"terraform {{\n{blocks}}}",
        "plan.tfvars": 'list = "b.txt"',
        "a.txt": "private",
        "b.txt": "private",
        "c.txt": "public-read",
    }
    assert Clone(tmp_path).propose(base, change).review().status == 1


@pytest.mark.parametrize(
    "refused", [block('unit "u"', 'source = "x"'), block("terraform", only("plan", ""), only("plan", ""))]
)
def test_try_does_not_hide_a_file_that_only_the_gate_may_refuse(project, refused):
    acl = 'try(read_terragrunt_config("../env.hcl").locals.acl, "private")'
    files = {**MODULE, "live/env.hcl": block("locals", 'acl = "public-read"') + refused, UNIT: unit(acl)}
    run = project.check(files, "-r")
    assert (run.status, run.report["errors"][0]["location"]["file"]) == (2, "live/env.hcl")


@pytest.mark.parametrize(
    ("test", "status"),
    [
        ('endswith(get_repo_root(), "-dev")', 1),
        ('reverse(split("/", get_repo_root()))[0] == "dev"', 1),
        ('can(regex("-dev$", get_repo_root()))', 1),
        ('replace(get_terragrunt_dir(), get_repo_root(), "") != "/live/prod"', 0),
        ('strcontains(get_terragrunt_dir(), "/dev")', 0),
    ],
)
def test_what_is_read_from_the_checkouts_name_is_unknown(project, test, status):
    files = {**MODULE, UNIT: unit(f'{test} ? "public-read" : "private"')}
    assert project.check(files, "-r").status == status


BY_ITS_FILE = {
    **MODULE,
    UNIT: SOURCE,
    "p.tfvars": 'acl = "public-read"',
    "policy-gate.toml": f'{CONFIG}[[stacks]]\npath = "{UNIT}"\nvar_files = ["p.tfvars"]\n',
}


@pytest.mark.parametrize("arguments", [[], ["-r"], ["live/prod"], [UNIT]])
def test_an_entry_may_name_a_unit_by_its_file(project, arguments):
    assert verdicts(project.check(BY_ITS_FILE, *arguments)) == {"live/prod": "fail"}


@pytest.mark.parametrize("arguments", [[], [UNIT]])
def test_a_pull_request_knows_a_unit_by_its_file(tmp_path, arguments):
    clone = Clone(tmp_path).propose({**BY_ITS_FILE, "p.tfvars": ""}, {"p.tfvars": BY_ITS_FILE["p.tfvars"]})
    assert verdicts(clone.review(*arguments)) == {"live/prod": "fail"}


@pytest.mark.parametrize(
    ("path", "contents", "verdict"),
    [
        ("g.tf", 'file("g.tftpl")', "fail"),
        ("g.tf", 'templatefile("g.tftpl", {})', "fail"),
        ("g.tf", '"resource huaweicloud_obs_bucket b { acl = \\"public-read\\" }"', "fail"),
        (
            "g.tf.json",
            'jsonencode({ resource = { huaweicloud_obs_bucket = { b = { acl = "public-read" } } } })',
            "fail",
        ),
        ("g.tf", 'run_cmd("make")', "error"),
        ("g.tf", 'file("provider.tftpl")', None),
        ("g.txt", 'file("g.tftpl")', None),
    ],
)
def test_what_a_read_file_generates_decides_whether_it_is_a_unit(project, path, contents, verdict):
    arguments = (
        f'path = "{path}"',
        'if_exists = "error"',
        "disable_signature = true",
        f"contents = {contents}",
    )
    files = {
        UNIT: 'locals {\n  other = read_terragrunt_config("../made")\n}\n' + SOURCE,
        "live/made/terragrunt.hcl": block('generate "g"', *arguments),
        "live/made/g.tftpl": bucket("b"),
        "live/made/provider.tftpl": 'provider "a" {}',
    }
    assert verdicts(project.check(MODULE | files, "-r")).get("live/made") == verdict


@pytest.mark.parametrize(
    "value",
    [
        'basename(find_in_parent_folders("stage.txt"))',
        'file("${get_terragrunt_dir()}/region.txt")',
        'get_env("REGION")',
    ],
)
def test_a_parent_that_generates_a_provider_is_no_unit(project, value):
    contents = f'contents = <<E\nprovider "a" {{\n  region = "${{{value}}}"\n}}\nE'
    files = {
        "terragrunt.hcl": block('generate "g"', 'path = "g.tf"', 'if_exists = "error"', contents),
        "live/stage.txt": "",
        "live/prod/region.txt": "a",
        UNIT: "include {\n  path = find_in_parent_folders()\n}\n" + SOURCE,
    }
    run = project.check(MODULE | files, "-r")
    assert (verdicts(run), notes(run)) == ({"live/prod": "pass"}, "")
