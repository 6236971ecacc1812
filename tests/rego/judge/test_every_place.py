"""In every view and at every place, a fault in a text fails or is undecided, however little is known."""

import re

import pytest

from tests.rego.input.test_existing_policies import check
from tests.support.cli import gate, write

# TEXT is the text that is tried. OTHER is a harmless one that is unknown in the same way.
MODULE = """
    variable "u" {}
    resource "key" "k" {}
    locals {
      text  = TEXT
      items = ["{}", TEXT]
      map   = { key = TEXT, items = [TEXT] }
    }
    provider "huaweicloud" {
      domain_name = TEXT
      assume_role { agency_name = TEXT }
    }
    provider "box" { token_file = OTHER }
    provider "box" {
      alias      = "further"
      token_file = TEXT
    }
    resource "huaweicloud_obs_bucket" "b" {
      bucket = "b"
      policy = TEXT
      tags   = { key = TEXT }
      logging { target_bucket = TEXT }
      dynamic "cors_rule" {
        for_each = [OTHER, TEXT]
        content {
          allowed_methods = ["GET"]
          allowed_origins = [cors_rule.value]
        }
      }
    }
    resource "box" "untyped" {
      note  = TEXT
      items = ["{}", TEXT]
      lid {
        hinge { pin = TEXT }
      }
      dynamic "door" {
        for_each = var.u
        content { handle = TEXT }
      }
      flap { catch = "{}" }
      dynamic "flap" {
        for_each = var.u
        content { catch = TEXT }
      }
    }
    data "image" "i" { filter = TEXT }
    resource "crate" "many" {
      for_each = { a = OTHER, b = TEXT }
      label    = each.value
      labels   = [each.value]
      seal { mark = each.value }
      provisioner "file" { content = each.value }
    }
    resource "terraform_data" "t" {
      provisioner "local-exec" {
        command     = TEXT
        environment = { KEY = TEXT }
      }
      provisioner "remote-exec" {
        inline = ["{}", TEXT]
        connection { user = TEXT }
      }
    }
    module "call" {
      source    = "../leaf"
      argument  = TEXT
      arguments = [TEXT]
    }
    module "calls" {
      source   = "../leaf"
      for_each = { a = OTHER, b = TEXT }
      further  = each.value
    }
    output "text" { value = TEXT }
    output "items" { value = { items = [TEXT] } }
"""
LEAF = """
    variable "argument" { default = null }
    variable "arguments" { default = null }
    variable "further" { default = null }
    resource "shelf" "s" { board = var.further }
"""
BACKEND = """
    terraform {
      backend "s3" {
        key                 = TEXT
        allowed_account_ids = ["{}", TEXT]
        assume_role { role_arn = TEXT }
      }
    }
"""
CALLER = """
    variable "u" {}
    module "m" {
      source = "../module"
      u      = var.u
    }
"""

BUCKET = "huaweicloud_obs_bucket"
# A type, the path in its values, and the one in its expressions.
ARGUMENTS = {
    "argument": (BUCKET, "policy", "policy.constant_value"),
    "map_value": (BUCKET, "tags.key", "tags.constant_value.key"),
    "block": (BUCKET, "logging[_].target_bucket", "logging[_].target_bucket.constant_value"),
    "dynamic": (BUCKET, "cors_rule[_].allowed_origins[_]", "cors_rule[_].allowed_origins.constant_value[_]"),
    "untyped": ("box", "note", "note.constant_value"),
    "item": ("box", "items[_]", "items.constant_value[_]"),
    "item_by_index": ("box", "items[1]", "items.constant_value[1]"),
    "inner_block": ("box", "lid[_].hinge[_].pin", "lid[_].hinge[_].pin.constant_value"),
    "unknown_blocks": ("box", "door[_].handle", "door[_].handle.constant_value"),
    "further_blocks": ("box", "flap[_].catch", "flap[_].catch.constant_value"),
    "instance": ("crate", "label", "label.constant_value"),
    "instance_item": ("crate", "labels[_]", "labels.constant_value[_]"),
    "instance_block": ("crate", "seal[_].mark", "seal[_].mark.constant_value"),
    "module_instance": ("shelf", "board", None),
}
DECLARED = "MODULE.resources[_]"
ANYWHERE = {
    **{
        f"{view}_{place}": path
        for place, (type, values, expressions) in ARGUMENTS.items()
        for view, path in {
            "native": f"input.resources.{type}[_].values.{values}",
            "conftest": f"input.resource.{type}[_][_].{values}",
            "conftest_first": f"input.resource.{type}[_][0].{values}",
            "conftest_bare": f"input.resource.{type}[_].{values}",
            "changes": f"input.resource_changes[_].change.after.{values}",
            "planned": f"PLANNED.resources[_].values.{values}" if expressions else None,
            "configuration": expressions and f"{DECLARED}.expressions.{expressions}",
        }.items()
        if path
    },
    "native_data": "input.data_sources.image[_].values.filter",
    "native_provider": "input.providers.huaweicloud[_].values.domain_name",
    "native_provider_block": "input.providers.huaweicloud[_].values.assume_role[_].agency_name",
    "native_module": "input.modules[_].arguments.argument",
    "native_module_item": "input.modules[_].arguments.arguments[_]",
    "conftest_lone_block": f"input.resource.{BUCKET}[_].logging.target_bucket",
    "conftest_lone_blocks": "input.resource.box[_].lid.hinge.pin",
    "conftest_named_instance": "input.resource.crate.many.label",
    "conftest_indexed_instance": "input.resource.crate.many[0].label",
    "conftest_for_each": "input.resource.crate[_][_].for_each[_]",
    "conftest_data": "input.data.image[_][_].filter",
    "conftest_provider": "input.provider.huaweicloud[_].domain_name",
    "conftest_provider_block": "input.provider.huaweicloud[_].assume_role[_].agency_name",
    "conftest_further_provider": "input.provider[_].token_file",
    "conftest_provisioner": 'input.resource.terraform_data[_][_].provisioner["local-exec"][_].command',
    "conftest_lone_provisioner": 'input.resource.terraform_data[_].provisioner["local-exec"].command',
    "conftest_provisioner_item": "input.resource.terraform_data[_][_].provisioner[_][_].inline[_]",
    "conftest_connection": "input.resource.terraform_data[_][_].provisioner[_][_].connection[_].user",
    "conftest_instance_provisioner": "input.resource.crate[_][0].provisioner.file[_].content",
    "conftest_local": "input.locals[_].text",
    "conftest_local_item": "input.locals[_].items[_]",
    "conftest_local_map": "input.locals[_].map.key",
    "conftest_local_map_item": "input.locals[_].map.items[_]",
    "conftest_module": "input.module.call[_].argument",
    "conftest_module_item": "input.module.call[_].arguments[_]",
    "conftest_further_module": "input.module[_][0].further",
    "configuration_lone_block": f"{DECLARED}.expressions.logging.target_bucket.constant_value",
    "configuration_lone_blocks": f"{DECLARED}.expressions.lid.hinge.pin.constant_value",
    "configuration_constant_blocks": f"{DECLARED}.expressions.logging.constant_value[_].target_bucket",
    "configuration_any_argument": f"{DECLARED}.expressions.logging[_][_].constant_value",
    "configuration_data": f"{DECLARED}.expressions.filter.constant_value",
    "configuration_provider": "input.configuration.provider_config[_].expressions.domain_name.constant_value",
    "configuration_provider_block": (
        "input.configuration.provider_config[_].expressions.assume_role[_].agency_name.constant_value"
    ),
    "configuration_provisioner": f"{DECLARED}.provisioners[_].expressions.command.constant_value",
    "configuration_provisioner_item": f"{DECLARED}.provisioners[_].expressions.inline.constant_value[_]",
    "configuration_provisioner_map": f"{DECLARED}.provisioners[_].expressions.environment.constant_value.KEY",
    "configuration_instance_provisioner": f"{DECLARED}.provisioners[_].expressions.content.constant_value",
    "configuration_module_instance": (
        "MODULE.module_calls.calls.module.resources[_].expressions.board.constant_value"
    ),
    "configuration_module": "MODULE.module_calls.call.expressions.argument.constant_value",
    "configuration_output": "MODULE.outputs.text.expression.constant_value",
}
IN_ROOT = {
    "native_output": "input.outputs.text.value",
    "native_output_item": "input.outputs.items.value.items[_]",
    "conftest_output": "input.output.text[_].value",
    "conftest_output_item": "input.output.items.value.items[_]",
    "conftest_bare_local": "input.locals.text",
    "conftest_bare_local_item": "input.locals.items[_]",
    "changes_output": "input.output_changes.text.after",
    "changes_output_item": "input.output_changes.items.after.items[_]",
    "planned_output": "input.planned_values.outputs.text.value",
    "planned_output_item": "input.planned_values.outputs.items.value.items[_]",
    "wrapped_configuration": "input.plan.configuration.root_module.resources[_].expressions.note[_]",
    "wrapped_changes": "input.tfplan.resource_changes[_].change.after.items[_]",
}
OUTSIDE = {
    "native_backend": "input.settings.backend.s3.key",
    "native_backend_item": "input.settings.backend.s3.allowed_account_ids[_]",
    "native_backend_block": "input.settings.backend.s3.assume_role[_].role_arn",
    "conftest_backend": "input.terraform[_].backend.s3[_].key",
    "conftest_backend_item": "input.terraform[_].backend.s3[_].allowed_account_ids[_]",
    "conftest_backend_block": "input.terraform[_].backend.s3[_].assume_role[_].role_arn",
    "conftest_bare_backend": "input.terraform.backend.s3.assume_role.role_arn",
}
VARIABLES = {
    "native_variable": "input.variables.given.value",
    "native_variable_item": "input.variables.items.value[_]",
    "conftest_variable": "input.variable.given[_].value",
    "conftest_variable_item": "input.variable.items[_].value[_]",
    "plan_variable": "input.plan.variables.given.value",
    "plan_variable_item": "input.plan.variables.items.value[_]",
}

SEARCH, PARSE = 'contains({}, "BAD")', 'json.unmarshal({}).a == "BAD"'
# The condition, the text with the fault, and the harmless one. ID is a text that is unknown but set.
TEXTS = {
    "unknown": (SEARCH, "var.u", '"ok"'),
    "partly known": (SEARCH, '"x ${var.u}"', '"ok"'),
    "beside an unknown": (SEARCH, '"BAD ${ID}"', '"ok ${ID}"'),
    "in JSON": (PARSE, 'jsonencode({ a = "BAD", b = "${ID}/" })', 'jsonencode({ a = "ok", b = "${ID}/" })'),
    "unknown in JSON": (PARSE, "jsonencode({ a = var.u, b = 1 })", 'jsonencode({ a = "ok", b = var.u })'),
}


def statuses(folder, stack, condition, text, other):
    """Those of the findings of the rule on each place."""

    def filled(template, id="key.k.id"):
        return template.replace("TEXT", text).replace("OTHER", other).replace("ID", id)

    files = {
        ".git/HEAD": "",
        "module/main.tf": filled(MODULE),
        "leaf/main.tf": LEAF,
        "caller/main.tf": CALLER,
        "backend/main.tf": filled(BACKEND, "var.u") + 'variable "u" {}\nresource "box" "b" {}',
        "unit/main.tf": 'variable "given" {}\nvariable "items" { type = any }\nresource "box" "b" {}',
        "unit/terragrunt.hcl": filled("inputs = { given = TEXT, items = [TEXT] }", "var.u").replace(
            "var.u", 'run_cmd("true")'
        ),
    }
    module, planned = "input.configuration.root_module", "input.planned_values.root_module"
    if stack == "caller":
        module, planned = f"{module}.module_calls.m.module", f"{planned}.child_modules[_]"
    bodies = {
        name: condition.format(path.replace("MODULE", module).replace("PLANNED", planned)) + '; m := "fail"'
        for name, path in STACKS[stack].items()
    }
    found = check(write(folder, files), stack, bodies)
    return {name: {each.split()[0] for each in shown} for name, shown in found.items()}


STACKS = {"module": ANYWHERE | IN_ROOT, "caller": ANYWHERE, "backend": OUTSIDE, "unit": VARIABLES}
# The view does not have these for certain, whatever the text is.
NEVER_DECIDED = re.compile(r".*_(unknown|further)_blocks|configuration_(module|output)")
# The rule reads only the first instance of these.
PASSED_OVER = {"conftest_named_instance", "conftest_indexed_instance"}


@pytest.mark.parametrize("text", ["unknown", "partly known", "unknown in JSON"])
@pytest.mark.parametrize("stack", STACKS)
def test_what_may_be_a_fault_is_undecided(tmp_path, stack, text):
    found = statuses(tmp_path, stack, *TEXTS[text])
    assert {name: shown for name, shown in found.items() if shown != {"unknown"}} == {}


@pytest.mark.parametrize("text", ["beside an unknown", "in JSON"])
@pytest.mark.parametrize("stack", STACKS)
def test_a_fault_in_the_known_part_fails(tmp_path, stack, text):
    found = statuses(tmp_path, stack, *TEXTS[text])
    for name, shown in found.items():
        assert ("unknown" if NEVER_DECIDED.fullmatch(name) or name in PASSED_OVER else "fail") in shown, name


@pytest.mark.parametrize("stack", STACKS)
def test_a_harmless_known_part_passes(tmp_path, stack):
    condition, _, harmless = TEXTS["in JSON"]
    found = statuses(tmp_path, stack, condition, harmless, harmless)
    assert [name for name, shown in found.items() if shown and not NEVER_DECIDED.fullmatch(name)] == []


def test_an_instance_that_may_be_unset_differs_from_one_that_is_set(tmp_path):
    main = """
        variable "on" {}
        resource "key" "k" {}
        resource "box" "b" {
          count = 2
          key   = count.index == 0 ? key.k.id : (var.on ? key.k.id : "")
        }
    """
    body = "b := input.resource.box[m][0]; not data.gate.tf.is_set({`values`: b}, `key`)"
    assert "unknown box.b[1]" in check(write(tmp_path, {"main.tf": main}), ".", {"r": body})["r"]


def test_a_constant_value_may_be_of_another_type(tmp_path):
    body = 'input.configuration.root_module.resources[_].expressions.port.constant_value == 22; m := "fail"'
    write(tmp_path, {"main.tf": 'resource "box" "b" { port = "22" }'})
    assert check(tmp_path, ".", {"r": body}) == {"r": ["unknown box.b"]}


def test_a_known_local_that_breaks_a_rule_is_still_an_error(tmp_path):
    main = 'variable "u" {}\nlocals {\n a = [var.u]\n b = [1]\n}\nresource "box" "b" {}'
    rule = 'package main\ndeny contains "bad" if contains(input.locals[_][_][_], "BAD")'
    assert gate("check", "-p", "r.rego", cwd=write(tmp_path, {"main.tf": main, "r.rego": rule})).status == 2
