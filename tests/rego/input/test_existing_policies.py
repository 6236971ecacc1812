"""Policies for conftest and for plan JSON, through the whole gate: none misses what it looks for."""

import json

import pytest

from tests.support.cli import gate, write
from tests.support.tofu import plan

TEMPLATE = """
variable "open" {}
locals {
  env      = "dev"
  later    = var.open
  password = "correct-horse"
}
resource "huaweicloud_obs_bucket" "plain" {
  bucket = "plain"
  acl    = "private"
  tags   = { owner = var.open }
  lifecycle { ignore_changes = [tags] }
  provisioner "local-exec" { command = "echo ${self.bucket}" }
}
resource "huaweicloud_obs_bucket" "site" {
  count  = 2
  bucket = "site-${count.index}"
  acl    = count.index == 0 ? "private" : "public-read"
  logging { target_bucket = "plain" }
  lifecycle { prevent_destroy = true }
}
resource "aws_instance" "web" { ami = "ami-1" }
module "m" {
  source = "./m"
  size   = var.open
}
"""
MODULE = 'variable "size" {}\nresource "huaweicloud_evs_volume" "v" { size = var.size }\n'

CHANGE = "some c in input.resource_changes; a := c.change.after; "
BUCKET = CHANGE + 'c.type == "huaweicloud_obs_bucket"; m := c.name; '
SERVER = CHANGE + 'c.type == "aws_instance"; m := c.name; '
BLOCK = "some m; some b in input.resource.huaweicloud_obs_bucket[m]; "
BARE = "b := input.resource.huaweicloud_obs_bucket[m]; "
WALK = "walk(input.planned_values, [_, r]); m := r.address; "
WALK_BY_PATH = """walk(input.planned_values, [path, value]); path[count(path) - 1] == "resources"
    some r in value; m := r.name; """
VOLUME = "unknown module.m.huaweicloud_evs_volume.v"

# The body of a rule that returns `m`, and what is reported: a failure's message, an unknown's resource.
CASES = {
    "null": (BUCKET + "a.policy_format != null; a.quota != null; a.logging == []", ["plain"]),
    "no_blocks": (BUCKET + "count(a.logging) == 0", ["plain"]),
    "null_argument": (BUCKET + 'a.kms_key_id == null; a.acl != "private"', ["site"]),
    "tests_absence": (BUCKET + "not a.tags", ["site"]),
    "tests_absent_block": (BUCKET + "not a.logging", ["plain"]),
    "falls_back": (SERVER + 'object.get(a, "monitoring", false) == false', ["web"]),
    "no_schema_null": (SERVER + 'a.tenancy != "dedicated"', ["unknown None"]),
    "no_schema_blocks": (SERVER + "count(a.metadata_options) == 0", ["unknown None"]),
    "no_schema_absent": (SERVER + "not a.tenancy", ["web"]),
    "walk_of_changes": (
        'walk(input.resource_changes, [_, c]); c.type == "huaweicloud_vpc_eip"; m := c.address',
        [],
    ),
    "walk_finds": (
        'walk(input.resource_changes, [_, c]); c.type == "aws_instance"; m := c.address',
        ["aws_instance.web"],
    ),
    "negated_lack": (SERVER + "not input.tfrun.workspace.tags[c.type]", ["unknown None"]),
    "breaks_on_null": (SERVER + 'startswith(a.key_name, "x")', []),
    "no_schema_computed": (SERVER + "c.change.after_unknown.subnet_id", ["unknown aws_instance.web"]),
    "no_schema_either": (SERVER + "not a.subnet_id; not c.change.after_unknown.subnet_id", ["web"]),
    "walk": (
        WALK + 'r.type == "huaweicloud_obs_bucket"; r.values.acl == "public-read"',
        ["huaweicloud_obs_bucket.site[1]"],
    ),
    "walk_to_unknown": (WALK + "r.values.size > 9", [VOLUME]),
    "walk_by_path": (WALK_BY_PATH + 'r.values.acl == "public-read"', ["site"]),
    "walk_for_text": (
        'walk(input.planned_values, [_, m]); m == "forbidden"',
        ["unknown huaweicloud_obs_bucket.plain", VOLUME],
    ),
    "no_schema_id": ("m := input.resources.aws_instance[_].values.id", ["unknown aws_instance.web"]),
    "region": ('input.context.region == "ru-moscow-1"; m := "abroad"', ["unknown None"]),
    "no_region": ('input.context.region == null; m := "nowhere"', ["nowhere"]),
    "provisioners": (
        "m := input.configuration.root_module.resources[_].provisioners[_].type",
        ["local-exec"],
    ),
    "references": (
        "m := input.configuration.root_module.resources[_].expressions.ami.references[_]",
        ["unknown None"],
    ),
    "no_such_argument": ("m := input.configuration.root_module.resources[_].expressions.x.references[_]", []),
    "prior_state": ("m := input.tfplan.prior_state.values.x", ["unknown None"]),
    "misspelt": ("m := input.resorces[_][_].address", ["unknown None"]),
    "outside_values": ('r := input.resources.aws_instance[m]; r.ami == "ami-1"', ["unknown None"]),
    "for_kubernetes": ('input.kind == "Pod"; m := input.metadata.name', []),
    "lifecycle": (BLOCK + "not b.lifecycle[0].prevent_destroy", ["plain"]),
    "ignored": (BLOCK + '"${tags}" in b.lifecycle[_].ignore_changes', ["plain"]),
    "provisioner": (BLOCK + 'b.provisioner["local-exec"][_].command == "echo plain"', ["plain"]),
    "count": (BLOCK + "b.count > 1", ["site"]),
    "local": ("m := input.locals[_].env", ["dev"]),
    "unknown_local": ("m := input.locals[_].later", ["unknown local"]),
    "secret_local": ("m := input.locals[_].password", ["(sensitive)"]),
    "bare": (BARE + 'b.acl == "public-read"', ["huaweicloud_obs_bucket.site[1]"]),
    "bare_block": (BARE + 'b.logging.target_bucket == "plain"; b.acl == "private"', ["site"]),
    "bare_unknown": (BARE + 'b.tags.owner == "nobody"', ["unknown huaweicloud_obs_bucket.plain"]),
}


def check(folder, template, bodies):
    rules = {
        f"rules/{name}.rego": f"package {name}_\ndeny contains m if {{\n{body}\n}}\n"
        for name, body in bodies.items()
    }
    run = gate("check", template, "-p", "rules", "-f", "json", cwd=write(folder, rules))
    assert run.report["errors"] == []
    found = {name: set() for name in bodies}
    for each in run.findings:
        shown = each["message"] if each["status"] == "fail" else f"unknown {each['resource']}"
        found[each["rule"].removesuffix("_")].add(shown)
    return {name: sorted(shown) for name, shown in found.items()}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("existing"), {"main.tf": TEMPLATE, "m/main.tf": MODULE})
    return check(folder, ".", {name: body for name, (body, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_on_a_template(found, name):
    assert found[name] == CASES[name][1]


def test_a_walk_of_the_whole_input_meets_the_changes(tmp_path):
    write(tmp_path, {"main.tf": 'resource "box" "a" { on = true }'})
    assert check(tmp_path, ".", {"r": "walk(input, [_, c]); c.change.after.on; m := c.name"}) == {"r": ["a"]}


def test_a_walk_finds_a_block_whose_type_is_no_resources(tmp_path):
    write(tmp_path, {"main.tf": 'resource "box" "a" {\n route {\n type = "nat"\n hop = "x"\n }\n}'})
    body = 'walk(input.resource_changes, [_, v]); v.type == "nat"; m := v.hop'
    assert check(tmp_path, ".", {"r": body}) == {"r": ["x"]}


def test_a_real_plan_is_shown_as_it_is(tmp_path):
    document = plan(
        {
            "main.tf": """
            resource "terraform_data" "a" {}
            resource "terraform_data" "b" { input = terraform_data.a.id }
            """
        }
    )
    change = {"actions": ["delete"], "before": {"key": "old-secret"}, "before_sensitive": {"key": True}}
    document["resource_changes"].append({"address": "aws_kms_key.gone", "change": change})
    bodies = {
        "deleted": 'some c in input.resource_changes; c.type == "aws_kms_key"; m := c.change.actions[0]',
        "before": "m := input.resource_changes[_].change.before.key",
        "null": CHANGE + 'c.name == "a"; a.input == null; m := c.name',
        "references": "m := input.configuration.root_module.resources[_].expressions.input.references[0]",
        "unknown": WALK + 'r.values.input == "x"',
        "lifecycle": "input.resource.terraform_data[m][_].lifecycle[_].prevent_destroy",
        "backend": "input.settings.backend[m]",
    }
    assert check(write(tmp_path, {"plan.json": json.dumps(document)}), "plan.json", bodies) == {
        "deleted": ["delete"],
        "before": ["(sensitive)"],
        "null": ["a"],
        "references": ["terraform_data.a.id"],
        "unknown": ["unknown terraform_data.b"],
        "lifecycle": ["unknown None"],
        "backend": ["unknown None"],
    }


def test_a_trimmed_plan_is_read_and_what_it_lacks_is_unknown(tmp_path):
    changes = [
        {"address": 'module.m.box.a["k"]', "change": {"after": {"on": True}}},
        {"type": "box", "change": {"actions": ["create"], "after": {"on": True}}},
    ]
    write(tmp_path, {"plan.json": json.dumps({"resource_changes": changes})})
    assert check(tmp_path, "plan.json", {"on": "input.resources.box[m].values.on"}) == {
        "on": ["box.unnamed_1", 'module.m.box.a["k"]']
    }
    write(tmp_path, {"plan.json": json.dumps({"resource_changes": [{"address": "box.a", "change": {}}]})})
    bodies = {
        "on": "input.resources.box[m].values.on",
        "after": CHANGE + "a.on; m := c.name",
        "is_set": 'some m, r in input.resources.box; not data.gate.tf.is_set(r, "on")',
        "linked": "some m, r in input.resources.box; r.refs.on[_]",
        "named": "m := input.resource_changes[_].name",
    }
    assert check(tmp_path, "plan.json", bodies) == {
        **{name: ["unknown box.a"] for name in bodies},
        "named": ["a"],
    }


@pytest.mark.parametrize(("default", "status"), [("true", 1), ("false", 1), (None, 2)])
def test_a_hook_for_the_input_of_rfs_never_passes(tmp_path, default, status):
    hook = 'package policy\nhook_result := {"is_passed": input.message == "world"}\n'
    hook += f'default hook_result := {{"is_passed": {default}}}' if default else ""
    write(tmp_path, {"main.tf": 'resource "box" "a" {}', "hook.rego": hook})
    assert gate("check", "-p", "hook.rego", cwd=tmp_path).status == status


def test_a_rule_that_asks_after_unknown_gets_opas_own_answer(tmp_path):
    change = {"actions": ["create"], "after": {}, "after_unknown": {"key": True, "size": True}}
    write(tmp_path, {"plan.json": json.dumps({"resource_changes": [{"address": "box.a", "change": change}]})})
    bodies = {
        "accepts": CHANGE + 'not c.change.after_unknown.key; not a.key == "k"; m := c.name',
        "refuses": CHANGE + "c.change.after_unknown.key; not a.key; m := c.name",
        "another_argument": CHANGE + "c.change.after_unknown.key; a.size > 1; m := c.name",
        "unprepared": CHANGE + 'not a.key == "k"; m := c.name',
        "other_change": CHANGE
        + 'input.resource_changes[_].change.after_unknown.key; a.key == "k"; m := c.name',
    }
    assert check(tmp_path, "plan.json", bodies) == {
        "accepts": [],
        "refuses": ["a"],
        **{name: ["unknown box.a"] for name in ("another_argument", "unprepared", "other_change")},
    }
