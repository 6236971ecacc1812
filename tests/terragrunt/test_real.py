"""Our reader beside the real Terragrunt, on the same units."""

import json
import random

import pytest

from policy_gate.model.variables import VariableAssignment
from tests.support.hcl_text import block
from tests.support.terragrunt import ROOT, SOURCE, echo

PATHS = """{
  dir      = get_terragrunt_dir()
  original = get_original_terragrunt_dir()
  parent   = get_parent_terragrunt_dir(NAME)
  to       = path_relative_to_include(NAME)
  from     = path_relative_from_include(NAME)
  top      = [get_repo_root(), get_path_from_repo_root(), get_path_to_repo_root()]
  found    = [find_in_parent_folders("root.hcl"), find_in_parent_folders("nothing", "fallback")]
  near     = find_in_parent_folders("note.txt", "")
  file     = file("note.txt")
  files    = fileset(get_terragrunt_dir(), "*.txt")
  vars     = jsondecode(read_tfvars_file("own.tfvars"))
  config   = read_terragrunt_config("own.hcl", { locals = { own = "default" } }).locals
}"""


def inputs_agree(live, files, names, **more):
    ours = live.values({"modules/m/main.tf": echo(**dict.fromkeys(names, "any")), **files}, **more)
    theirs = live.rendered(**more)["inputs"]
    assert ours == {name: theirs[name] for name in names}
    return ours


def test_functions_answer_for_the_unit_the_included_file_and_the_file_that_is_read(live):
    plain = PATHS.replace("NAME", "")
    files = {
        "root.hcl": f"inputs = {{ included = {plain} }}",
        "shared/other.hcl": (
            'locals {\n  name = "other"\n}\ninputs = { exposed = [path_relative_to_include()] }'
        ),
        "shared/deep/read.hcl": f"locals {{\n  paths = {plain}\n}}",
        "live/prod/terragrunt.hcl": f"""{ROOT}{SOURCE}
include "other" {{
  path           = "../../shared/other.hcl"
  expose         = true
  merge_strategy = "no_merge"
}}
feature "big" {{
  default = false
}}
feature "size" {{
  default = "1"
}}
inputs = {{
  own   = {PATHS.replace("NAME", '"other"')}
  read  = read_terragrunt_config("${{get_repo_root()}}/shared/deep/read.hcl").locals.paths
  other = [include.other.locals.name, include.other.inputs.exposed]
  env   = [
    get_env("STAGE"), get_env("UNSET", "d"), get_env("EMPTY", "d"), feature.big.value, feature.size.value,
  ]
  lists = [
    get_terraform_commands_that_need_vars(), get_terraform_commands_that_need_locking(),
    get_terraform_commands_that_need_input(), get_terraform_commands_that_need_parallelism(),
  ]
}}""",
        "live/prod/own.hcl": 'locals {\n  own = "unit"\n}',
        **{f"{folder}/note.txt": folder for folder in (".", "live", "live/prod", "shared/deep")},
        **{f"{folder}/own.tfvars": f'at = "{folder}"' for folder in (".", "live/prod", "shared/deep")},
    }
    environment = {"STAGE": "prod", "EMPTY": "", "TG_FEATURE": "big=true"}
    ours = inputs_agree(
        live, files, ["own", "included", "read", "other", "env", "lists"], environment=environment
    )
    assert (ours["included"]["to"], ours["included"]["file"]) == ("live/prod", ".")


def random_value(chance, depth):
    """Lists have a key of their own, since Terragrunt refuses to merge one over anything else."""
    if not depth or chance.random() < 0.25:
        return chance.choice(["x", "y", "", 0, 7, True, False, None])
    items = [random_value(chance, depth - 1) for _ in range(chance.randrange(3))]
    listed = chance.choice([{}, {"list": None}, {"list": items}, {"list": items}])
    return listed | {
        name: random_value(chance, depth - 1) for name in chance.sample("abc", chance.randrange(4))
    }


@pytest.mark.parametrize("strategies", [("deep", "deep"), ("deep", "shallow"), ("shallow", "deep")])
def test_generated_inputs_merge_alike(live, strategies):
    chance = random.Random(str(strategies))
    names = [f"v{number}" for number in range(80)]

    def inputs():
        given = {name: {"v": random_value(chance, 3)} for name in names if chance.random() < 0.8}
        return f"inputs = {json.dumps(given)}\n"

    includes = "".join(
        f'include "i{number}" {{\n  path = "../../{number}.hcl"\n  merge_strategy = "{strategy}"\n}}\n'
        for number, strategy in enumerate(strategies)
    )
    files = {"0.hcl": inputs(), "1.hcl": inputs(), "live/prod/terragrunt.hcl": includes + SOURCE + inputs()}
    texts = live.values({"modules/m/main.tf": echo(**dict.fromkeys(names)), **files})
    ours = {name: json.loads(text) for name, text in texts.items()}
    assert ours == live.rendered()["inputs"]
    assert len(ours) > 70


def test_every_source_of_a_value_has_its_rank_and_its_type(live):
    ranks = ["input", "process", "env_vars", "tfvars", "auto", "argument", "required", "optional", "flag"]

    def lines(source, form='{name} = "{source}"\n'):
        """Each source sets the variables that it should win, and those that it should lose."""
        return "".join(form.format(name=name, source=source) for name in ranks[ranks.index(source) :])

    types = {"untyped": None, "counted": None, "parsed": "list(number)", "kept": "any", "nulled": "string"}
    files = {
        "modules/m/main.tf": echo(**dict.fromkeys(ranks), **types, made=None, replaced=None, absolute=None),
        "modules/m/terraform.tfvars": lines("tfvars") + 'nulled = "tfvars"\n',
        "modules/m/replaced.auto.tfvars": 'replaced = "module"\n',
        "live/prod/replaced.auto.tfvars": 'replaced = "unit"\n',
        "live/prod/.hidden.auto.tfvars": 'untyped = "hidden"\n',
        "live/prod/left_out.auto.tfvars": 'counted = "left out"\n',
        "live/prod/own.auto.tfvars": lines("auto"),
        "live/prod/required.tfvars": lines("required"),
        "live/optional.tfvars": lines("optional"),
        "live/prod/terragrunt.hcl": f"""
terraform {{
  source            = "../../modules//m"
  exclude_from_copy = ["left_*"]
  extra_arguments "values" {{
    commands           = get_terraform_commands_that_need_vars()
    arguments          = ["-lock=false", {lines("argument", '"-var", "{name}={source}", ')}]
    required_var_files = ["required.tfvars"]
    optional_var_files = ["${{get_terragrunt_dir()}}/../optional.tfvars", "none.tfvars"]
    env_vars = {{
      {lines("env_vars", 'TF_VAR_{name} = "{source}", ')}
    }}
  }}
  extra_arguments "elsewhere" {{
    commands  = ["destroy"]
    arguments = ["-var=input=destroy"]
  }}
}}
generate "values" {{
  path      = "made.auto.tfvars"
  if_exists = "error"
  contents  = "made = \\"${{upper("made")}}\\""
}}
generate "skipped" {{
  path      = "main.tf"
  if_exists = "skip"
  contents  = "not HCL"
}}
inputs = {{
  {lines("input")}
  untyped    = ["a", 1]
  counted    = 3
  parsed     = jsonencode([1, 2])
  kept       = {{ set = toset(["b", "a"]), text = "$${{x}}" }}
  nulled     = null
  undeclared = true
}}""",
    }
    environment = {f"TF_VAR_{name}": "process" for name in ranks[1:]}
    ours = live.values(files, VariableAssignment("flag", "flag"), environment=environment)
    assert ours == live.planned("-var=flag=flag", environment=environment)
    assert ours == {
        **{name: name for name in ranks},
        "untyped": '["a",1]',
        "counted": "3",
        "parsed": [1, 2],
        "made": "MADE",
        "replaced": "unit",
        "kept": {"set": ["a", "b"], "text": "${x}"},
    }


def test_a_dependency_gives_what_its_state_would_hold(live):
    files = {
        "modules/net/main.tf": """
            variable "zone" {}
            output "plan" {
              value = { cidr = cidrsubnet("10.0.0.0/8", 8, var.zone), ports = toset([443, 22]) }
            }
            output "absent" { value = null }
        """,
        "live/net/terragrunt.hcl": 'terraform {\n  source = "../../modules/net"\n}\ninputs = { zone = 3 }',
        "root.hcl": (
            'dependency "net" {\n  config_path = "../net"\n}\ninputs = { first = dependency.net.outputs }'
        ),
        "modules/m/main.tf": echo(first="any", second="any"),
        "live/prod/terragrunt.hcl": ROOT + SOURCE + "inputs = { second = dependency.net.outputs.plan.ports }",
    }
    ours = live.values(files)
    live.ask("run", "--", "apply", "-auto-approve", unit="live/net")
    assert ours == live.rendered()["inputs"]
    assert ours["first"] == {"plan": {"cidr": "10.3.0.0/16", "ports": [22, 443]}}


def test_a_file_that_is_read_has_the_keys_that_it_does_not_write(live):
    files = {
        "modules/m/main.tf": echo(empty="string", full="string"),
        "empty.hcl": "",
        "full.hcl": 'remote_state {\n  backend = "local"\n  config = {}\n}\n'
        'generate "g" {\n  path = "x.tf"\n  if_exists = "skip"\n  contents = ""\n}\n'
        'terraform {\n  extra_arguments "e" {\n    commands = ["plan"]\n  }\n}',
        "live/prod/terragrunt.hcl": SOURCE
        + """
            locals { c = read_terragrunt_config("../../full.hcl") }
            inputs = {
              empty = jsonencode(read_terragrunt_config("../../empty.hcl"))
              full  = jsonencode([local.c.remote_state, local.c.generate, local.c.terraform.extra_arguments])
            }
        """,
    }
    assert live.values(files) == live.rendered()["inputs"]


def test_a_file_that_is_read_shows_its_flags_hooks_and_dependencies(live):
    hook = 'commands = ["x"]\nexecute = ["true"]'
    hooks = (block('before_hook "b"', hook), block('error_hook "e"', hook, 'on_errors = ["x"]'))
    files = {
        "modules/m/main.tf": echo(full="string"),
        "other/terragrunt.hcl": "",
        "other/main.tf": "",
        "full.hcl": feature(True)
        + block("terraform", *hooks)
        + block("exclude", 'if = false\nactions = ["all"]')
        + block('dependency "d"', 'config_path = "other"\nskip_outputs = true\nmock_outputs = { a = 1 }'),
        "live/prod/terragrunt.hcl": SOURCE
        + """
            locals { c = read_terragrunt_config("../../full.hcl") }
            inputs = {
              full = jsonencode([
                local.c.feature, local.c.terraform, local.c.exclude,
                { for name, each in local.c.dependency.d : name => each if name != "outputs" },
              ])
            }
        """,
    }
    assert live.values(files) == live.rendered()["inputs"]


def feature(default, name="f"):
    return f'feature "{name}" {{\n  default = {json.dumps(default)}\n}}\n'


@pytest.mark.parametrize(("own", "expected"), [(feature("unit"), "unit"), ("", "last")])
def test_the_units_feature_flags_hold_in_every_file_that_it_includes_or_reads(live, own, expected):
    flag = "feature.f.value"
    files = {
        "modules/m/main.tf": echo(first=None, local=None, last=None, read=None, own=None),
        "root.hcl": f"{feature('first')}locals {{\n  f = {flag}\n}}\n"
        f"inputs = {{ first = {flag}, local = local.f }}",
        "last.hcl": f"{feature('last')}inputs = {{ last = {flag} }}",
        "read.hcl": f"{feature('read')}locals {{\n  f = {flag}\n}}",
        "live/prod/terragrunt.hcl": f'{ROOT}include "last" {{\n  path = "../../last.hcl"\n}}\n{SOURCE}{own}'
        f'inputs = {{ own = {flag}, read = read_terragrunt_config("../../read.hcl").locals.f }}',
    }
    assert live.values(files) == live.planned()
    assert list(live.values(files).values()) == [expected] * 5


@pytest.mark.parametrize(
    ("source", "lists"),
    [
        ("../../modules/m", ""),
        ("../../modules/m", 'exclude_from_copy = ["*.tfvars", "sub/"]'),
        ("../../modules/m", 'exclude_from_copy = ["**/*.{txt,json}"]\ninclude_in_copy = [".h*"]'),
        ("../../modules//m", 'exclude_from_copy = ["*.tfvars", "m/sub/**"]'),
        ("../../modules//m", 'exclude_from_copy = ["m/*.tfvars", "m/both.txt"]\ninclude_in_copy = ["m/.d"]'),
        (None, 'exclude_from_copy = ["*.tfvars"]'),
    ],
)
def test_the_lists_of_files_to_copy_filter_a_local_module_too(live, source, lists):
    names = ["terraform.tfvars", ".h.auto.tfvars", ".d/a.md", "sub/a.txt", "sub/b.md", "a.json", "both.txt"]
    module = "modules/m" if source else "live/prod"
    there = f"[for name in {json.dumps(names)} : name if fileexists(name)]"
    files = {
        **{f"{module}/{name}": 'a = "file"' for name in names},
        f"{module}/main.tf": echo(a=None).replace(
            "var.a", f'var.a, there = {there}, md = fileset(".", "*/*.md")'
        ),
        "live/prod/both.txt": "",
        "live/prod/terragrunt.hcl": block("terraform", f'source = "{source}"' * bool(source), lists)
        + 'inputs = { a = "input" }',
    }
    assert live.values(files) == live.planned()


@pytest.mark.parametrize(
    "lists",
    [
        'exclude_from_copy = ["**/test*.md", "**bad.md"]',
        'exclude_from_copy = ["ba?.md", "ba?*.md", "[b]ad.md", "[!t]*.md"]',
        'exclude_from_copy = ["[^bms]*.md", "s**/x.md"]',
        'include_in_copy = [".hid/**"]',
        'include_in_copy = ["**/.hid/a*"]',
    ],
)
def test_patterns_of_files_to_copy_match_alike(live, lists):
    names = [
        "bad.md",
        "test1.md",
        "testing/bad.md",
        "sub/deep/x.md",
        ".hid/a.md",
        ".hid/b.md",
        "sub/.hid/a.md",
    ]
    files = {
        **{f"modules/m/{name}": "" for name in names},
        "modules/m/main.tf": echo(a=None).replace("var.a", 'sort(fileset(".", "**/*.md"))'),
        "live/prod/terragrunt.hcl": block("terraform", 'source = "../../modules/m"', lists),
    }
    assert live.values(files) == live.planned()


@pytest.mark.parametrize("strategy", ["shallow", "deep"])
@pytest.mark.parametrize("lower", ["", "terraform {\n}", 'terraform {\n exclude_from_copy = ["a"]\n}'])
def test_the_lists_of_files_to_copy_merge_alike(live, strategy, lower):
    files = {
        "modules/m/main.tf": echo(a=None).replace("var.a", '[fileexists("a"), fileexists("b")]'),
        **{f"modules/m/{name}": "" for name in "ab"},
        "root.hcl": lower,
        "live/prod/terragrunt.hcl": ROOT.replace("}", f'merge_strategy = "{strategy}"\n}}')
        + 'terraform {\n source = "../../modules/m"\n exclude_from_copy = ["b"]\n}',
    }
    assert live.values(files) == live.planned()


@pytest.mark.parametrize("default", [1, ["a"], {"a": 1}])
def test_a_flag_that_a_run_turns_into_json_is_unknown(live, default):
    unit = f"{SOURCE}{feature(default)}inputs = {{ a = feature.f.value == {json.dumps(default)} }}"
    files = {"modules/m/main.tf": echo(a="bool"), "live/prod/terragrunt.hcl": unit}
    assert live.values(files) == {"a": "?feature.f.value"}
    assert (live.planned(), live.rendered()["inputs"]) == ({"a": False}, {"a": True})


def test_what_is_known_under_deeply_merged_mocks_is_what_is_deployed(live):
    def dependency(mock, strategy):
        merging = f'mock_outputs_merge_strategy_with_state = "{strategy}"'
        return block('dependency "d"', 'config_path = "../d"', f"mock_outputs = {{ o = {mock} }}", merging)

    real = '{ kept = "real", list = ["real"], none = null, empty = [], map = { kept = "real" } }'
    mock = '{ kept = "m", list = ["m"], none = "m", empty = ["m"], added = "m", map = { added = "m" } }'
    names = dict.fromkeys(["kept", "list", "none", "empty", "added", "map", "included"], "any")
    names |= dict.fromkeys(["kept", "none", "added", "included"], "string")
    ours = live.values(
        {
            "modules/m/main.tf": echo(**names),
            "live/d/main.tf": f'output "o" {{ value = {real} }}',
            "live/d/terragrunt.hcl": "",
            "root.hcl": dependency('{ included = "m" }', "deep_map_only"),
            "live/prod/terragrunt.hcl": block("include", 'path = "../../root.hcl"', 'merge_strategy = "deep"')
            + dependency(mock, "no_merge")
            + f"{SOURCE}inputs = dependency.d.outputs.o",
        }
    )
    unknown = "?dependency.d.outputs.o"
    known = {"kept": "real", "list": ["real"]}
    assert ours == dict.fromkeys(names, unknown) | known | {"map": {"kept": "real", "added": unknown}}
    live.ask("run", "--", "apply", "-auto-approve", unit="live/d")
    theirs = live.planned()
    assert {name: theirs[name] for name in known} == known
    assert (theirs["added"], theirs["included"], theirs["map"]) == ("m", "m", {"kept": "real", "added": "m"})


ABOVE = """[
  try(file("${path.module}/../beside.txt"), "none"), fileexists("../shared/x.txt"), fileset("..", "*.txt"),
  fileset("../shared", "*.txt"), try(file("../../top.txt"), "none"), try(file("../../../own.txt"), "none"),
  fileset("../../..", "*.txt"), fileexists("../../../../up.txt"),
]"""


@pytest.mark.parametrize(
    "source", ["TOP/a/b/c/d/m", "file://TOP/a/b/c/d/m/", "TOP/a/b/c/d//m", "TOP/a/b/c//d/m"]
)
def test_above_the_copied_folder_lies_the_cache(live, source):
    names = ["a/b/c/d/beside.txt", "a/b/c/d/shared/x.txt", "a/b/c/top.txt", "a/b/own.txt"]
    files = {
        **{name: name for name in (*names, "live/prod/own.txt", "live/up.txt")},
        "a/b/c/d/m/main.tf": echo(a=None).replace("var.a", f"jsonencode({ABOVE})"),
        "live/prod/terragrunt.hcl": block("terraform", f'source = "{source}"').replace(
            "TOP", "${get_repo_root()}"
        ),
    }
    assert live.values(files) == live.planned()


def test_a_unit_without_a_source_is_copied_too(live):
    files = {
        "live/x.txt": "",
        "live/prod/main.tf": echo(a=None).replace("var.a", 'fileexists("../x.txt")'),
        "live/prod/terragrunt.hcl": "",
    }
    assert (live.values(files), live.planned()) == ({"a": "?fileexists()"}, {"a": False})
