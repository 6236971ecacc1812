"""The module, the files that are copied over it, and those that are generated."""

from dataclasses import replace

import pytest

from policy_gate.inputs.load import snapshot_of_folder
from tests.support.terragrunt import BUCKET, ROOT, SOURCE, echo

UNIT = "live/prod/terragrunt.hcl"
MODULE = {"modules/m/main.tf": echo(a="string")}


def data(name, value='"x"'):
    return f'resource "terraform_data" "{name}" {{\n  input = {value}\n}}\n'


def generate(contents, path="made.tf", if_exists="overwrite", more=""):
    return (
        f'generate "g" {{\n  path = "{path}"\n  if_exists = "{if_exists}"\n'
        f"  contents = {contents}\n{more}\n}}\n"
    )


def places(stack):
    return {
        entity.name: stack.explainer.place(address, ()).block.file.path
        for address, entity in stack.entities.items()
        if entity.section == "resources"
    }


def test_the_units_files_are_copied_over_the_modules_and_keep_their_own_names(live):
    files = {
        "modules/m/main.tf": 'module "sibling" {\n  source = "../sibling"\n}\n'
        + data("kept", 'file("t/x.txt")'),
        "modules/m/t/x.txt": "module",
        "modules/m/other.tf": data("replaced"),
        "modules/sibling/main.tf": data("sibling"),
        "live/prod/other.tf": data("own"),
        "live/prod/t/x.txt": "unit",
        UNIT: SOURCE,
    }
    stack = live.stack(files)
    assert places(stack) == {
        "kept": "modules/m/main.tf",
        "own": "live/prod/other.tf",
        "sibling": "modules/sibling/main.tf",
    }
    assert stack.entities["terraform_data.kept"].values["input"] == "unit"


def test_a_unit_without_a_source_is_its_own_module(live):
    assert live.values({"live/prod/main.tf": echo(a=None), UNIT: 'inputs = { a = "x" }'}) == {"a": "x"}


def test_a_hidden_file_is_copied_only_if_it_is_listed(live):
    files = {"modules/m/main.tf": data("d", 'fileexists(".env")'), "live/prod/.env": ""}
    listed = SOURCE.replace("}", 'include_in_copy = [".e*"]\n}')
    found = [
        live.stack({**files, UNIT: unit}).entities["terraform_data.d"].values["input"]
        for unit in (SOURCE, listed)
    ]
    assert found == [False, True]


@pytest.mark.parametrize(
    ("source", "mapped"),
    [
        ("${get_repo_root()}/modules//m", None),
        ("file://${get_terragrunt_dir()}/../../modules//m/", None),
        ("git::https://example.com/all.git//m?ref=v1", "git::https://example.com/all.git"),
        ("git@example.com:acme/all.git//m", "git@example.com:acme/all.git"),
        ("tfr:///acme/all/cloud//m?version=1.0.0", "acme/all/cloud"),
        ("tfr://example.com/acme/all/cloud//m?version=1.0.0", "example.com/acme/all/cloud"),
    ],
)
def test_a_module_from_any_source_reads_the_absolute_paths_that_it_is_given(live, source, mapped):
    files = {
        "modules/m/main.tf": 'variable "at" {}\n'
        + data(
            "d", '[file("${var.at}/p/a.json"), fileset(var.at, "p/*"), file("${path.module}/../top.txt")]'
        ),
        "modules/top.txt": "top",
        "live/p/a.json": "{}",
        UNIT: f'terraform {{\n  source = "{source}"\n}}\ninputs = {{ at = dirname(get_terragrunt_dir()) }}',
    }
    stack = live.stack(files, modules={"sources": {mapped: live.folder / "modules"} if mapped else {}})
    assert stack.entities["terraform_data.d"].values["input"] == ["{}", ["p/a.json"], "top"]
    assert places(stack) == {"d": "modules/m/main.tf"}


def reading(expression):
    return echo(a=None).replace("var.a", expression)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('try(file("../x.txt"), "none")', "?file()"),
        ('fileset("../shared", "*")', "?fileset()"),
        ('fileexists("../../../own.txt")', "?fileexists()"),
        ('file("../x.txt")', "x"),  # it can run only in place
        ('[fileexists("../shared/none.txt"), fileset("..", "*.none")]', [False, []]),
    ],
)
def test_above_a_unit_without_a_source_only_what_every_terragrunt_finds_is_known(live, expression, value):
    unit = "live/a/prod"
    files = {"live/a/x.txt": "x", "live/a/shared/y.txt": "", f"{unit}/own.txt": ""}
    files |= {f"{unit}/main.tf": reading(expression), f"{unit}/terragrunt.hcl": ""}
    assert live.values(files, unit=unit) == {"a": value}
    assert len(live.stack(files, unit=unit).warnings) == ("?" in value)


def test_a_unit_that_calls_a_module_above_its_folder_runs_in_place(live):
    files = {
        "modules/m/main.tf": data("d", 'try(file("${path.module}/x.txt"), "none")'),
        "modules/m/x.txt": "x",
        "live/prod/main.tf": 'module "m" {\n  source = "../../modules/m"\n}',
    }
    stack = live.stack({**files, UNIT: ""})
    assert (stack.entities["module.m.terraform_data.d"].values["input"], stack.warnings) == ("x", [])


def test_an_edit_counts_to_a_file_that_may_be_at_hand(live):
    main = (
        data("d", 'try(file("../x.txt"), "")')
        + 'data "external" "e" {\n  program = ["sh", "../x.sh"]\n}\n'
        + data("e", "data.external.e.result")
    )

    def recipes(text):
        stack = live.stack({"live/x.txt": text, "live/x.sh": text, "live/prod/main.tf": main, UNIT: ""})
        return {stack.explainer.recipes({})(f"terraform_data.{name}", ("input",)).full for name in "de"}

    assert recipes("one").isdisjoint(recipes("two"))


def test_what_is_not_copied_with_a_source_gets_a_note(live):
    files = {"modules/m/main.tf": reading('file("../x.txt")'), "modules/x.txt": ""}
    stack = live.evaluate({**files, UNIT: SOURCE.replace("//", "/")}).stack
    assert [each.message for each in stack.errors] == ['file(): There is no file at "../x.txt"']
    assert ["`//`" in each.hint for each in stack.warnings] == [True]


def test_nothing_lies_beside_a_remote_package(live, monkeypatch):
    def in_commit(folder, limits):
        """In a pull request, a mapped folder's tree is the whole commit."""
        return replace(snapshot_of_folder(live.folder, limits), root="modules/all")

    monkeypatch.setattr("policy_gate.gate.reading.modules.snapshot_of_folder", in_commit)
    source = "git::https://example.com/all.git"
    files = {
        "modules/all/m/main.tf": reading('[fileexists("../x.txt"), fileexists("../../x.txt")]'),
        **dict.fromkeys(["modules/all/x.txt", "modules/x.txt"], ""),
        UNIT: f'terraform {{\n  source = "{source}//m"\n}}',
    }
    assert live.values(files, modules={"sources": {source: live.folder / "modules/all"}}) == {
        "a": [True, False]
    }


@pytest.mark.parametrize(
    ("setting", "environment"), [('download_dir = "x"', {}), ("", {"TG_DOWNLOAD_DIR": "x"})]
)
def test_what_lies_around_a_moved_cache_is_unknown(live, setting, environment):
    files = {
        "modules/m/main.tf": reading('[fileexists("../x"), fileexists("../../x")]'),
        UNIT: SOURCE.replace("//", "/") + setting,
    }
    assert live.values(files, environment=environment) == {"a": [False, "?fileexists()"]}


def test_a_remote_module_that_is_not_here_is_an_error_unless_it_may_be_missing(live):
    files = {UNIT: 'terraform {\n  source = "git::https://me:hunter2hunter2@example.com/m.git?ref=v1"\n}'}
    message = (
        f'{UNIT}:2: The unit\'s module ("git::https://example.com/m.git?ref=v1") '
        f"was not checked: its code is not here"
    )
    assert live.error(files) == message
    assert [str(each) for each in live.stack(files, modules={"allow_missing": ["git::*"]}).warnings] == [
        message
    ]


def test_generated_code_is_placed_in_the_file_that_generates_it(live):
    heredoc = """<<-EOF
    provider "huaweicloud" {
      region = "${local.region}"
    }
    %{ if true }# nothing%{ endif }
    resource "terraform_data" "made" {
      input = { escaped = "$${var.a}", last = "here" }
    }
  EOF"""
    files = {
        **MODULE,
        "root.hcl": generate(heredoc) + 'locals {\n  region = "cn-north-4"\n}',
        UNIT: ROOT + SOURCE + 'inputs = { a = "x" }',
    }
    stack = live.stack(files)
    assert stack.region == "cn-north-4"
    assert stack.entities["terraform_data.made"].values["input"] == {"escaped": "x", "last": "here"}
    spans = [
        stack.explainer.place("provider.huaweicloud", ("region",)).value,
        stack.explainer.place("terraform_data.made", ("input", "last")).value,
        stack.explainer.place("terraform_data.made", ()).block,
    ]
    assert [(span.file.path, span.line, span.text) for span in spans] == [
        ("root.hcl", 6, '"${local.region}"'),
        ("root.hcl", 10, '"here"'),
        ("root.hcl", 9, 'resource "terraform_data" "made"'),
    ]


@pytest.mark.parametrize(
    ("written", "origin", "steps"),
    [
        ('"key"', "template", []),
        ('"${local.key}"', "template", ["local.key"]),
        ('"a-${local.key}"', "template", ["local.key"]),
        ("${jsonencode(local.key)}", "template", ["local.key"]),
        ('"${get_env("HW_ACCESS_KEY")}"', "deployment", ["$HW_ACCESS_KEY"]),
        ('"${run_cmd("vault")}"', "computed", ["run_cmd()"]),
        ('${jsonencode(run_cmd("vault"))}', "computed", ["run_cmd()"]),
    ],
)
def test_a_generated_value_is_traced_to_what_was_put_into_it(live, written, origin, steps):
    unit = SOURCE + 'locals {\n  key = "key"\n}\n' + generate(f"<<E\n{data('made', written)}E")
    explainer = live.stack({**MODULE, UNIT: unit}).explainer
    assert explainer.origin("terraform_data.made", ("input",)) == origin
    assert [step.what for step in explainer.trace("terraform_data.made", ("input",))] == steps


def test_an_unknown_inside_quotes_leaves_the_rest_of_a_generated_file_known(live):
    contents = "<<E\n" + data("made", '["id-${run_cmd("x")}", "known"]') + "E"
    entity = live.stack({**MODULE, UNIT: SOURCE + generate(contents)}).entities["terraform_data.made"]
    assert entity.values["input"] == [None, "known"]
    assert [(hole.path, hole.pieces[0]) for hole in entity.holes] == [(("input", 0), "id-")]


@pytest.mark.parametrize(
    ("block", "left"),
    [
        (generate('""', "old.tf"), {"signed"}),
        (generate('""', "old.tf", "skip"), {"old", "signed"}),
        (generate('""', "signed.tf", "overwrite_terragrunt"), {"old"}),
        (generate('""', "old.tf", more="disable = true"), {"old", "signed"}),
        (generate('""', "old.tf", more='disable = true\nif_disabled = "remove"'), {"signed"}),
        (generate('""', "${get_terragrunt_dir()}/old.tf"), {"signed"}),
        ('generate = { g = { path = "old.tf", if_exists = "overwrite", contents = "" } }', {"signed"}),
        ('generate = read_terragrunt_config("../../shared.hcl").generate', {"signed"}),
    ],
)
def test_what_generate_does_to_a_file_that_is_there(live, block, left):
    files = {
        "modules/m/main.tf": data("main"),
        "modules/m/old.tf": data("old"),
        "modules/m/signed.tf": "# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\n" + data("signed"),
        "shared.hcl": generate('""', "old.tf"),
        UNIT: SOURCE + block,
    }
    assert set(places(live.stack(files))) == {"main", *left}


@pytest.mark.parametrize(
    ("more", "module", "expected"),
    [
        (
            'generate = { path = "b.tf", if_exists = "error" }',
            "",
            {"key": "live/prod", "secret_key": "(sensitive)"},
        ),
        (
            "",
            'terraform {\n  backend "s3" {\n    encrypt = true\n    key = "lost"\n  }\n}\n',
            {"encrypt": True, "key": "live/prod", "secret_key": "(sensitive)"},
        ),
    ],
)
def test_remote_state_is_the_stacks_backend(live, more, module, expected):
    config = 'config = { key = path_relative_to_include(), secret_key = "hunter2hunter2" }'
    files = {
        "modules/m/main.tf": module + data("d"),
        "root.hcl": f'remote_state {{\n  backend = "s3"\n  {config}\n  {more}\n}}',
        UNIT: ROOT + SOURCE,
    }
    assert live.stack(files).settings["backend"] == {"s3": expected}


def extra(*lines, commands='["plan", "apply"]'):
    return SOURCE.replace(
        "}", f'extra_arguments "e" {{\ncommands = {commands}\n' + "\n".join(lines) + "\n}\n}"
    )


def test_an_argument_that_is_partly_unknown_leaves_only_its_variable_unknown(live):
    unit = extra('arguments = ["-lock-timeout=${run_cmd("x")}", "-var=a=${run_cmd("x")}"]')
    assert live.values({**MODULE, UNIT: unit + 'inputs = { a = "lost" }'}) == {"a": "?run_cmd()"}


def test_variables_that_only_one_of_plan_and_apply_gets_are_traced(live):
    files = {**MODULE, UNIT: extra('arguments = [\n"-var=a=x",\n]', commands='["apply"]')}
    assert live.trace(files, "a") == [f"var.a {UNIT}:6"]


def test_the_units_arguments_replace_included_ones_of_the_same_name(live):
    files = {**MODULE, "root.hcl": extra('arguments = ["-var=a=root"]')}
    assert live.values({**files, UNIT: ROOT}) == {"a": "root"}
    assert live.values({**files, UNIT: ROOT + extra()}) == {}


def test_env_vars_can_select_the_workspace(live):
    files = {
        "modules/m/main.tf": data("d", "terraform.workspace"),
        UNIT: extra('env_vars = { TF_WORKSPACE = "blue" }'),
    }
    target = live.evaluate(files)
    assert target.stack.entities["terraform_data.d"].values["input"] == target.context["workspace"] == "blue"


@pytest.mark.parametrize(
    ("unit", "message"),
    [
        ("inputs = {}", "The unit has no terraform.source, and no .tf file of its own"),
        (generate('"provider \\"huaweicloud\\" {}"'), "The unit has no terraform.source"),
        (
            'terraform {\n source = "../none"\n}',
            ':2: The unit\'s module ("../none") was not checked: there is no folder',
        ),
        ('terraform {\n source = "../../modules"\n}', "was not checked: there is no template in modules"),
        (
            'terraform {\n source = get_env("M")\n}',
            ":2: The unit was not checked: terraform.source depends on $M",
        ),
        (SOURCE + generate('""', "main.tf", "error"), ":4: The file modules/m/main.tf is in the way"),
        (
            SOURCE + generate('""') + generate('"# other"').replace('"g"', '"h"'),
            ':10: The generate block "g" has the same path',
        ),
        (SOURCE + generate('""', "main.tf", "overwrite_terragrunt"), "and Terragrunt did not generate it"),
        (
            SOURCE + generate('run_cmd("x")'),
            ":7: The unit was not checked: generate.g.contents depends on run_cmd()",
        ),
        (SOURCE + generate('"# ${run_cmd("x")}"'), "generate.g.contents depends on run_cmd()"),
        (SOURCE + generate("<<E\nlocals {\n  a = = 1\n}\nE"), ":9: In the generated made.tf: "),
        (ROOT + SOURCE + generate('""'), ':7: An included file also has a generate block "g"'),
        (
            extra('required_var_files = ["none.tfvars"]'),
            ":5: There is no variable file modules/m/none.tfvars",
        ),
        (
            extra('arguments = [run_cmd("x")]'),
            ":5: The unit was not checked: extra_arguments.e.arguments depends on",
        ),
        (
            extra('arguments = ["-var-file=${run_cmd("x")}"]'),
            "extra_arguments.e.arguments depends on run_cmd()",
        ),
        (extra('arguments = ["-var", "acl"]'), ":5: -var takes NAME=VALUE"),
        (extra('env_vars = { TF_CLI_ARGS = "-var=acl=x" }'), ":5: TF_CLI_ARGS sets variables"),
        (SOURCE + "inputs = {\n  n = [1]\n}", ":5: The value does not suit var.n"),
    ],
)
def test_what_cannot_be_put_together_is_an_error_with_its_place(live, unit, message):
    module = BUCKET + '    variable "n" { type = number }\n'
    assert message in live.error({"modules/m/main.tf": module, "root.hcl": generate('""'), UNIT: unit})


@pytest.mark.parametrize(("acl", "is_checked"), [('"public-read"', True), ("var.of_the_module", False)])
def test_a_units_own_code_outlives_a_missing_module(live, acl, is_checked):
    files = {
        UNIT: 'terraform { source = "git::https://example.com/m.git//app?ref=v1" }',
        "live/prod/extra.tf": f'resource "huaweicloud_obs_bucket" "b" {{ acl = {acl} }}',
    }
    stack = live.stack(files, modules={"allow_missing": ["git::*"]})
    assert ("huaweicloud_obs_bucket.b" in stack.entities) == is_checked
    assert ["own files" in each.message for each in stack.warnings] == [False, True][: 2 - is_checked]
