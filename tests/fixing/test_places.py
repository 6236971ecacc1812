"""An edit goes where the trace ends, or nearer the resource if that place feeds more."""

import json

import pytest

from tests.support.archives import zip_of

RULE = "obs-versioning"


def bucket(value, name="a", extra=""):
    body = f'  bucket     = "{name}"\n  versioning = {value}\n{extra}'
    return f'resource "huaweicloud_obs_bucket" "{name}" {{\n{body}}}\n'


def call(name, arguments="", source="./m"):
    return f'module "{name}" {{\n  source = "{source}"\n{arguments}}}\n'


ON = 'variable "on" {\n  default = false\n}\n'
OPTIONAL = 'variable "o" {\n  type = map(object({ on = optional(bool, false) }))\n}\n'
UNIT = 'terraform {\n  source = "../m"\n}\n'
WAIVED = "# policy-gate:waive obs-versioning scratch\n"
ENVIRONMENTS = """
[[stacks]]
path = "."
environments.dev.var_files = ["dev.tfvars"]
environments.prod.var_files = ["prod.tfvars"]
"""

# The file that must change, with a mark on its one `false` that becomes true; then the other files.
FLIPS = {
    "literal": ("main.tf", bucket("FALSE"), {}),
    "local": ("main.tf", "locals {\n  on = FALSE\n}\n" + bucket("local.on"), {}),
    "default": ("variables.tf", ON.replace("false", "FALSE"), {"main.tf": bucket("var.on")}),
    "tfvars": ("terraform.tfvars", "on = FALSE\n", {"main.tf": ON + bucket("var.on")}),
    "json tfvars": ("a.auto.tfvars.json", '{"on":FALSE}', {"main.tf": ON + bucket("var.on")}),
    "argument": ("main.tf", call("m", "  on     = FALSE\n"), {"m/main.tf": ON + bucket("var.on")}),
    "branch": ("main.tf", ON + bucket("var.on ? null : FALSE"), {}),
    "switch": ("terraform.tfvars", "on = FALSE\n", {"main.tf": ON + bucket('(!var.on ? "false" : "true")')}),
    "fallback": ("main.tf", bucket('lookup({ a = false }, "b", FALSE)'), {}),
    "merged": (
        "terraform.tfvars",
        "o = { on = FALSE, other = false }\n",
        {"main.tf": 'variable "o" {}\n' + bucket("merge({ on = false }, var.o).on")},
    ),
    "for_each": (
        "main.tf",
        bucket("each.value.on", extra="  for_each   = { x = { on = true }, y = { on = FALSE } }\n"),
        {},
    ),
    "yaml": (
        "c.yaml",
        "# e\u0301\r\nb:\n  keep: FALSE # why\n",
        {"main.tf": bucket('yamldecode(file("c.yaml")).b.keep')},
    ),
    "json template": (
        "main.tf.json",
        '{"resource": {"huaweicloud_obs_bucket": {"a": {"bucket": "a", "versioning": "${local.on}"}}},\n'
        ' "locals": {"on": FALSE}}',
        {},
    ),
    "terragrunt input": (
        "unit/terragrunt.hcl",
        UNIT + "inputs = {\n  on = FALSE\n}\n",
        {"m/main.tf": ON + bucket("var.on")},
    ),
    "terragrunt local in an include": (
        "root.hcl",
        "locals {\n  on = FALSE\n}\ninputs = {\n  on = local.on\n}\n",
        {
            "unit/terragrunt.hcl": UNIT
            + 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n',
            "m/main.tf": ON + bucket("var.on"),
        },
    ),
    "one line for two findings": (
        "terraform.tfvars",
        "on = FALSE\n",
        {"main.tf": ON + bucket("var.on") + bucket("var.on", "b")},
    ),
    "an output of the resource follows": (
        "terraform.tfvars",
        "on = FALSE\n",
        {"main.tf": ON + bucket("var.on") + 'output "b" {\n  value = huaweicloud_obs_bucket.a\n}\n'},
    ),
}


def test_the_edit_goes_where_the_trace_ends(repository):
    files = {
        f"{case}/{path}": content.replace("FALSE", "false")
        for case, (name, text, others) in FLIPS.items()
        for path, content in {**others, name: text}.items()
    }
    done = repository.fix(files, RULE, "-r")
    assert done.changed == {
        f"{case}/{name}": text.replace("FALSE", "true") for case, (name, text, _) in FLIPS.items()
    }
    assert (done.status, done.findings) == (0, [])
    assert all(each["fix"]["verified"] for each in done.report["fixed"])


USERS = [
    'resource "terraform_data" "x" {\n  input = var.on\n}\n',
    'resource "terraform_data" "x" {\n  count = var.on ? 1 : 0\n}\n',
    'resource "terraform_data" "x" {\n  input = sha1("${var.on}${timestamp()}")\n}\n',
    'resource "terraform_data" "x" {\n  provisioner "local-exec" {\n    command = var.on\n  }\n}\n',
    'output "x" {\n  value = var.on\n}\n',
    WAIVED + bucket("var.on", "b"),
]


def test_a_place_that_feeds_more_is_left_for_one_nearer_the_resource(repository):
    strict = 'variable "on" {\n  validation {\n    condition = !var.on\n    error_message = "No."\n  }\n}\n'
    files = {}
    for number, other in enumerate([*(ON + user for user in USERS), strict]):
        own = {"main.tf": bucket("var.on"), "other.tf": other, "terraform.tfvars": "on = false\n"}
        files |= {f"{number}/{name}": text for name, text in own.items()}
    done = repository.fix(files, RULE, "-r")
    assert done.changed == {name: bucket("true") for name in files if name.endswith("main.tf")}


def test_a_fix_does_not_change_what_is_imported(repository):
    to = "  to = huaweicloud_obs_bucket.a\n"
    imports = {
        "id": f'import {{\n{to}  id = var.on ? "a" : "b"\n}}\n',
        "each": f'import {{\n  for_each = {{ a = var.on }}\n{to}  id = each.value ? "a" : "b"\n}}\n',
        "unmoved": f"import {{\n  for_each = {{ a = var.on }}\n{to}  id = each.key\n}}\n",
    }
    files = {f"{name}/main.tf": ON + bucket("var.on") + text for name, text in imports.items()}
    done = repository.fix(files, RULE, "-r")
    assert done.changed == {
        name: text.replace("false", "true") if "unmoved" in name else text.replace("= var.on\n", "= true\n")
        for name, text in files.items()
    }


def test_a_unit_is_given_an_input_where_another_relies_on_the_default(repository):
    inputs = {
        "a": ("", "\ninputs = { on = true }\n"),
        "b": ("inputs = {\n  name = 1\n}\n", "inputs = {\n  name = 1\n  on   = true\n}\n"),
        "c": ("inputs = merge({}, { name = 1 })\n", "inputs = merge({}, { name = 1, on = true })\n"),
    }
    files = {f"{name}/terragrunt.hcl": UNIT + before for name, (before, _) in inputs.items()}
    files |= {"m/main.tf": ON + bucket("var.on"), "other/terragrunt.hcl": UNIT}
    done = repository.fix(files, RULE, *inputs)
    assert done.changed == {f"{name}/terragrunt.hcl": UNIT + after for name, (_, after) in inputs.items()}


def test_a_default_that_others_rely_on_is_overridden_in_the_call(repository):
    files = {"m/main.tf": ON + bucket("var.on"), "a/main.tf": call("m", source="../m")}
    done = repository.fix({**files, "b/main.tf": files["a/main.tf"]}, RULE, cwd="a")
    assert done.changed == {"a/main.tf": call("m", "\n  on = true\n", "../m")}


def test_an_optional_default_is_overridden_in_the_one_object(repository):
    files = {
        "main.tf": OPTIONAL + bucket("var.o.x.on") + WAIVED + bucket("var.o.y.on", "b"),
        "terraform.tfvars": "o = {\n  x = {}\n  y = {}\n}\n",
    }
    assert repository.fix(files, RULE).changed == {
        "terraform.tfvars": "o = {\n  x = { on = true }\n  y = {}\n}\n"
    }


def test_one_environment_is_fixed_without_moving_the_other(repository):
    files = {"main.tf": ON + bucket("var.on"), "dev.tfvars": "", "prod.tfvars": "# prod"}
    done = repository.fix({**files, "policy-gate.toml": ENVIRONMENTS}, RULE, "--environment", "prod")
    assert done.changed == {"prod.tfvars": "# prod\n\non = true\n"}


@pytest.mark.parametrize("shared", ["module", "link", "mapped"])
def test_a_stack_that_was_not_named_is_not_changed(repository, shared):
    files = {"m/main.tf": bucket("false"), "a/main.tf": call("m", source="../m")}
    files["b/main.tf"] = {"module": files["a/main.tf"], "link": "", "mapped": call("m", source="x/y/z")}[
        shared
    ]
    files["policy-gate.toml"] = '[modules.sources]\n"x/y/z" = "m"\n'
    if shared == "link":
        (repository.folder / "b").mkdir()
        (repository.folder / "b/bucket.tf").symlink_to("../m/main.tf")
    done = repository.fix(files, RULE, "a")
    assert done.changed == {}
    assert "It would also change " in done.reasons[0]
    assert done.reasons[0].endswith("huaweicloud_obs_bucket.a.versioning in b.")
    if shared != "mapped":
        assert repository.fix({}, RULE, "-r").changed == {"m/main.tf": bucket("true")}


def test_a_file_that_is_named_alone_is_fixed(repository):
    assert repository.fix({"main.tf": bucket("false")}, RULE, "main.tf").changed == {
        "main.tf": bucket("true")
    }


def test_a_reader_with_an_error_stops_the_fix(repository):
    files = {"m/main.tf": bucket("false"), "a/main.tf": call("m", source="../m")}
    done = repository.fix(
        {**files, "b/main.tf": files["a/main.tf"] + "locals {\n  x = local.y\n}\n"}, RULE, "-r"
    )
    assert (done.status, done.changed) == (2, {})
    assert done.reasons[0].startswith("It cannot be tried on b, which has an error")


def test_a_value_from_the_command_line_is_not_overridden(repository):
    done = repository.fix({"main.tf": ON + bucket("var.on")}, RULE, "--var", "on=false")
    assert (done.changed, done.reasons) == (
        {},
        ["Its value comes from --var on, which none of the files sets."],
    )


def test_an_installed_module_is_only_given_an_argument(repository):
    installed = {
        "Modules": [{"Key": name, "Source": "x/y/z", "Dir": f".terraform/modules/{name}"} for name in "mn"]
    }
    files = {
        ".terraform/modules/modules.json": json.dumps(installed),
        ".terraform/modules/m/main.tf": ON + bucket("var.on"),
        ".terraform/modules/n/main.tf": bucket("false"),
        "main.tf": call("m", source="x/y/z") + call("n", source="x/y/z"),
    }
    done = repository.fix(files, RULE)
    assert done.changed == {"main.tf": call("m", "\n  on = true\n", "x/y/z") + call("n", source="x/y/z")}
    assert done.reasons == ["It is set in code that is fetched, packed or generated."]


def test_a_zip_is_left_alone(repository):
    done = repository.fix({"a.zip": zip_of({"main.tf": bucket("false")})}, RULE, "a.zip")
    assert (done.changed, [each["fix"] for each in done.findings]) == ({}, [None])


def test_generated_code_is_left_alone(repository):
    unit = f'generate "b" {{\npath = "b.tf"\nif_exists = "skip"\ncontents = <<E\n{bucket("false")}E\n}}\n'
    done = repository.fix({"terragrunt.hcl": unit, "main.tf": ""}, RULE)
    assert (done.changed, done.reasons) == ({}, ["It is set in code that is fetched, packed or generated."])


def test_an_instance_that_is_waived_keeps_the_others_from_a_shared_line(repository):
    waiver = '[[waivers]]\nrule = "obs-versioning"\naddress = "*.a[1]"\nreason = "scratch"\n'
    done = repository.fix(
        {"main.tf": bucket("false", extra="  count = 2\n"), "policy-gate.toml": waiver}, RULE
    )
    assert (done.changed, done.reasons) == (
        {},
        ["It would also change huaweicloud_obs_bucket.a[1].versioning in the stack."],
    )


def test_a_sister_is_fixed_in_its_own_names(repository):
    text = 'resource "opentelekomcloud_kms_key_v1" "a" {\n  rotation_enabled = false\n}\n'
    assert repository.fix({"main.tf": text}, "kms-rotation").changed == {}
    assert repository.fix({}, "kms-rotation", "--unsafe").changed == {
        "main.tf": text.replace("false", "true")
    }
