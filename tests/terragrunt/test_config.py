import json

import pytest

from policy_gate.limits import Limits
from tests.support.terragrunt import ROOT, SOURCE, echo

UNIT = "live/prod/terragrunt.hcl"
MODULE = {"modules/m/main.tf": echo(a="any", b="any")}
TEXTS = {"modules/m/main.tf": echo(a="string", b="string")}


def include(strategy):
    return f'include {{\n  path = "../../root.hcl"\n  expose = true\n  merge_strategy = "{strategy}"\n}}\n'


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("shallow", {"a": {"y": 2, "list": [2]}, "b": [1]}),
        ("deep", {"a": {"x": 1, "y": 2, "list": [1, 2]}, "b": [1]}),
        ("no_merge", {"a": {"y": 2, "list": [2]}}),
    ],
)
def test_an_include_is_merged_by_its_strategy(live, strategy, expected):
    files = {
        "root.hcl": "inputs = { a = { x = 1, list = [1] }, b = [1] }",
        UNIT: include(strategy) + SOURCE + "inputs = { a = { y = include.inputs.a.x + 1, list = [2] } }",
    }
    assert live.values({**MODULE, **files}) == expected


def test_a_trace_follows_a_deep_merge_to_the_file_that_gave_the_item(live):
    files = {
        **MODULE,
        "root.hcl": "inputs = {\n  a = {\n    x = 1\n    list = [\n      1,\n    ]\n  }\n}",
        UNIT: include("deep") + SOURCE + "inputs = {\n  a = {\n    list = [\n      2,\n    ]\n  }\n}",
    }
    assert live.trace(files, "a", "x") == ["inputs.a root.hcl:3"]
    assert live.trace(files, "a", "list", 0) == ["inputs.a root.hcl:5"]
    assert live.trace(files, "a", "list", 1) == [f"inputs.a {UNIT}:12"]


@pytest.mark.parametrize(
    ("inputs", "steps"),
    [
        ("{ a = local.own }", ["local.own live/prod/terragrunt.hcl:3"]),
        ("{ a = include.locals.shared }", ["local.shared root.hcl:2"]),
        (
            'merge({ a = "lost" }, local.env.locals)',
            ["local.env live/prod/terragrunt.hcl:4", "local.a live/env.hcl:3"],
        ),
        ("local.env.inputs", ["local.env live/prod/terragrunt.hcl:4", "inputs.a live/env.hcl:6"]),
        ('yamldecode(file("values.yaml"))', ["the file live/prod/values.yaml:2"]),
        ('jsondecode(read_tfvars_file("../v.tfvars"))', ["a live/v.tfvars:2"]),
        ('{ a = get_env("STAGE", "x") }', ["$STAGE"]),
        ("{ a = feature.f.value }", ["feature.f.default root.hcl:5"]),
        ("{ a = values.v }", ["values.v live/prod/terragrunt.values.hcl:1"]),
    ],
)
def test_a_trace_reaches_the_line_that_wrote_the_value(live, inputs, steps):
    files = {
        **TEXTS,
        "root.hcl": 'locals {\n  shared = "v"\n}\nfeature "f" {\n  default = "v"\n}',
        "live/env.hcl": 'locals {\n  b = "other"\n  a = "v"\n}\ninputs = {\n  a = "v"\n}',
        "live/v.tfvars": 'b = "other"\na = "v"',
        "live/prod/values.yaml": "b: other\na: v",
        "live/prod/terragrunt.values.hcl": 'v = "v"',
        UNIT: f'inputs = {inputs}\nlocals {{\n  own = "v"\n'
        '  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))\n}\n'
        + SOURCE
        + include("shallow"),
    }
    assert live.values(files, environment={"STAGE": "v"})["a"] == "v"
    assert live.trace(files, "a", environment={"STAGE": "v"}) == [f"inputs.a {UNIT}:1", *steps]


def test_a_bare_include_beside_another_goes_by_the_empty_name(live):
    other = 'include "o" {\n  path = "../../o.hcl"\n}\n'
    unit = include("no_merge") + other + SOURCE + 'inputs = { a = include[""].inputs.a }'
    assert live.values({**TEXTS, "root.hcl": 'inputs = { a = "x" }', "o.hcl": "", UNIT: unit}) == {"a": "x"}


def test_a_string_for_a_list_is_parsed_but_not_interpolated(live):
    unit = SOURCE + 'inputs = { a = jsonencode(["$${x}"]) }'
    assert live.values({**MODULE, UNIT: unit}) == {"a": ["${x}"]}


def test_no_program_is_run(live):
    witness = live.folder / "ran"
    unit = f'inputs = {{ a = run_cmd("touch", "{witness}"), b = "id-${{get_aws_account_id()}}" }}\n'
    hook = f'before_hook "h" {{\n commands = ["plan"]\n execute = ["touch", "{witness}"]\n}}\n}}'
    files = {**TEXTS, UNIT: unit + SOURCE.replace("}", hook)}
    assert live.values(files) == {"a": "?run_cmd()", "b": "?get_aws_account_id()"}
    assert ["was not run" in each.message for each in live.stack(files).warnings] == [True]
    assert not witness.exists()


@pytest.mark.parametrize(("command", "notes"), [("init", 1), ("terragrunt-read-config", 1), ("apply", 0)])
def test_an_after_hook_is_noted_if_it_runs_before_the_plan(live, command, notes):
    hook = f'after_hook "h" {{\n commands = ["{command}"]\n execute = ["true"]\n}}\n}}'
    assert len(live.stack({**TEXTS, UNIT: SOURCE.replace("}", hook)}).warnings) == notes


def test_inputs_that_are_unknown_as_a_whole_may_set_any_variable(live):
    files = {
        **TEXTS,
        UNIT: SOURCE + 'inputs = merge({ a = "x" }, yamldecode(sops_decrypt_file("s")), { b = "y" })',
    }
    assert live.values(files) == {"a": "?sops_decrypt_file()", "b": "y"}


def test_a_deep_merge_over_an_unknown_is_unknown_unless_it_replaces_it(live):
    files = {
        "modules/m/main.tf": echo(a="any", b="string"),
        "root.hcl": 'inputs = jsondecode(run_cmd("x"))',
        UNIT: include("deep") + SOURCE + 'inputs = { a = ["known"], b = "known" }',
    }
    assert live.values(files) == {"a": "?run_cmd()", "b": "known"}


@pytest.mark.parametrize(
    ("call", "environment", "expected"),
    [
        ('get_env("STAGE")', {}, "?$STAGE"),
        ('get_env("HW_SECRET_KEY", "d")', {"HW_SECRET_KEY": "hunter2hunter2"}, "?$HW_SECRET_KEY"),
        ('get_env("DB", "d")', {"DB": "mysql://root:hunter2hunter2@db/x"}, "?$DB"),
        ('get_env("HW_SECRET_KEY", "d")', {}, "d"),
        ("basename(get_repo_root())", {}, "?basename()"),
        ("basename(get_terragrunt_dir())", {}, "prod"),
        ('deep_merge({ x = { y = "kept" } }, null, { x = { z = 1 } }).x.y', {}, "kept"),
        ('try(contains(["eu"], null), "fallback")', {}, "?contains()"),
        ('try(urldecode("a"), "fallback")', {}, "?urldecode()"),
        ('try(read_terragrunt_config("none.hcl").locals.x, "fallback")', {}, "fallback"),
    ],
)
def test_functions(live, call, environment, expected):
    files = {**TEXTS, UNIT: SOURCE + f"inputs = {{ a = {call} }}"}
    assert live.values(files, environment=environment) == {"a": expected}


@pytest.mark.parametrize(
    ("other", "expected"), [('get_env("NOPE")', "?$NOPE"), ('get_env("NOPE", "d")', "x")]
)
def test_try_may_fall_back_if_any_part_of_a_file_may_fail(live, other, expected):
    unit = SOURCE + 'inputs = { a = try(read_terragrunt_config("../env.hcl").locals.a, "y") }'
    files = {**TEXTS, UNIT: unit, "live/env.hcl": f'locals {{\n  a = "x"\n  b = {other}\n}}'}
    assert live.values(files) == {"a": expected}


def test_try_does_not_discard_a_file_for_an_error_that_may_be_only_ours(live):
    unit = SOURCE + 'inputs = { a = try(read_terragrunt_config("../env.hcl").locals.a, "y") }'
    env = 'locals {\n  a = "x"\n  b = cidrnetmask("fd00::/8")\n}'
    assert "cidrnetmask" in live.error({**TEXTS, UNIT: unit, "live/env.hcl": env})


def test_a_local_that_only_we_cannot_read_matters_once_it_is_used(live):
    unit = SOURCE + 'locals {\n  key = file("~/.ssh/id_rsa.pub")\n}\n'
    assert live.values({**TEXTS, UNIT: unit + 'inputs = { a = "x" }'}) == {"a": "x"}
    assert "lies outside" in live.error({UNIT: unit + 'inputs = { a = try(local.key, "x") }'})


@pytest.mark.parametrize("label", [{"path": "../../root.hcl"}, {"root": {"path": "../../root.hcl"}}])
def test_a_unit_in_json(live, label):
    unit = {"include": label, "terraform": {"source": "../../modules/m"}, "inputs": {"a": '${upper("x")}'}}
    files = {**TEXTS, "root.hcl": 'inputs = { b = "y" }', f"{UNIT}.json": json.dumps(unit)}
    assert live.values(files) == {"a": "X", "b": "y"}


def test_files_saved_on_windows_give_the_same_values_and_lines(live):
    text = SOURCE + (
        'generate "g" {\n path = "g.auto.tfvars"\n if_exists = "error"\n'
        ' contents = <<-E\n  \n  b = "y"\n  E\n}\n'
    )
    (live.folder / "live/prod").mkdir(parents=True)
    (live.folder / UNIT).write_bytes(
        (text + 'inputs = {\n  a = "x"\n}\n').replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert live.values(TEXTS) == {"a": "x", "b": "y"}
    assert live.trace({}, "a") + live.trace({}, "b") == [f"inputs.a {UNIT}:13", f"var.b {UNIT}:9"]


@pytest.mark.parametrize(
    ("text", "others", "message"),
    [
        ("input = {}", {}, ':1: A Terragrunt file has no argument "input"'),
        ("inputs {\n}", {}, ':1: A Terragrunt file cannot hold a "inputs" block'),
        ("inputs = [1]", {}, ":1: inputs must be an object"),
        ("inputs = = {}", {}, ":1: Expected a value"),
        ("inputs = { a = var.x }", {}, ':1: A Terragrunt file cannot refer to "var"'),
        ("inputs = { a = local.x }", {}, ':1: local has no "x"'),
        ("inputs = { a = values.x }", {}, ":1: There is no terragrunt.values.hcl"),
        ("inputs = { a = get_envv() }", {}, ':1: There is no function named "get_envv"'),
        ("inputs = { a = get_env() }", {}, ":1: get_env() takes 1 to 2 arguments"),
        ("locals {\n a = local.b\n b = local.a\n}", {}, ":2: local.a depends on itself"),
        ("locals {\n}\nlocals {\n}", {}, ':3: This "locals" block repeats an earlier one'),
        ('generate "g" {\n}', {}, ':1: The "generate" block needs the argument "path"'),
        (ROOT, {}, ':2: There is no "root.hcl" in the folders above'),
        ('include {\n path = "x.hcl"\n}', {}, ":1: There is no file live/prod/x.hcl to include"),
        ('include {\n path = "/etc/x.hcl"\n}', {}, ':1: The path "/etc/x.hcl" lies outside the repository'),
        ('include {\n path = "../../../x.hcl"\n}', {}, ':1: The path "../x.hcl" lies outside the folder'),
        (
            'include {\n path = run_cmd("x")\n}',
            {},
            ":2: The unit was not checked: include.path depends on run_cmd()",
        ),
        (
            include("wide"),
            {"root.hcl": ""},
            ":4: include.merge_strategy must be one of shallow, deep, no_merge",
        ),
        (ROOT, {"root.hcl": ROOT}, "root.hcl:1: An included file cannot include another"),
        (
            ROOT + "inputs = include.root.inputs",
            {"root.hcl": ""},
            ':4: include, with expose = true, has no "root"',
        ),
        (
            'inputs = read_terragrunt_config("x.hcl")',
            {},
            ":1: There is no Terragrunt file at live/prod/x.hcl",
        ),
        ('inputs = read_terragrunt_config("terragrunt.hcl").inputs', {}, ":1: These files read each other"),
        ("", {"live/prod/terragrunt.autoinclude.hcl": ""}, "does not read terragrunt.autoinclude.hcl"),
        ("", {"live/prod/terragrunt.stack.hcl": ""}, "does not read terragrunt.stack.hcl"),
    ],
)
def test_what_cannot_be_read_is_an_error_with_its_place(live, text, others, message):
    assert message in live.error({**MODULE, **others, UNIT: f"{text}\n{SOURCE}"})


def test_inputs_that_double_at_each_step_are_refused_before_they_are_merged(live):
    steps = "".join(f"v{n + 1} = {{ a = local.v{n}, b = local.v{n} }}\n" for n in range(60))
    text = f"locals {{\nv0 = 1\n{steps}}}\ninputs = local.v60\n"
    files = {**MODULE, "root.hcl": text, UNIT: include("deep") + SOURCE + text}
    assert "collection_items = 1,000" in live.error(files, limits=Limits(collection_items=1000))


def test_files_that_read_each_other_twice_over_are_evaluated_once(live):
    files = {
        f"{n}.hcl": f'locals {{\n n = max(read_terragrunt_config("{n + 1}.hcl").locals.n, '
        f'read_terragrunt_config("{n + 1}.hcl").locals.n) + 1\n}}'
        for n in range(25)
    }
    files |= {**TEXTS, "25.hcl": "locals {\n n = 0\n}"}
    files[UNIT] = SOURCE + 'inputs = { a = read_terragrunt_config("../../0.hcl").locals.n }'
    assert live.values(files) == {"a": "25"}
    assert "module_depth = 5" in live.error(files, limits=Limits(module_depth=5))
    assert "files = 10" in live.error(files, limits=Limits(files=10))


@pytest.mark.parametrize("name", ["TG_FEATURE", "TERRAGRUNT_FEATURE"])
def test_a_feature_is_set_under_either_name(live, name):
    unit = 'feature "size" {\n default = "small"\n}\ninputs = { a = feature.size.value }\n'
    assert live.values({**TEXTS, UNIT: unit + SOURCE}, environment={name: "size=big"})["a"] == "big"
