"""The views for conftest and for plan JSON, from evaluated templates."""

import json
import subprocess

import pytest

from policy_gate.rego.input.document import build_input
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import VIEWS
from policy_gate.rego.reads.state import Depth
from tests.support.cli import write
from tests.support.policy_input import CONTEXT
from tests.support.programs import program
from tests.support.stacks import valid_stack

FILES = {
    "main.tf": """
        variable "size" { default = 2 }
        resource "terraform_data" "a" {
          count = var.size
          input = { n = count.index, tags = ["x"] }
        }
        resource "terraform_data" "b" { input = { ref = terraform_data.a[0].id, list = [1, timestamp()] } }
        module "m" {
          source   = "./m"
          for_each = toset(["k"])
          name     = each.key
        }
        output "known" { value = var.size }
        output "later" { value = terraform_data.b.id }
    """,
    "m/main.tf": """
        variable "name" {}
        resource "terraform_data" "a" { input = var.name }
        module "inner" { source = "./inner" }
    """,
    "m/inner/main.tf": 'resource "terraform_data" "c" { input = true }',
}


def views_of(files):
    everything = ReadSet([Read((name,), Depth.FULL) for name in (*VIEWS, "variables")])
    return build_input(valid_stack(files), CONTEXT, {"": everything}).document


@pytest.fixture(scope="module")
def views():
    return views_of(FILES)


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("plan"), FILES)
    for command in (["init"], ["plan", "-out=plan"], ["show", "-json", "plan"]):
        done = subprocess.run([program("tofu"), *command], cwd=folder, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_resource_changes_agree_with_a_real_plan(views, plan):
    def summary(document):
        return {
            one["address"]: (
                [one.get(key) for key in ("module_address", "mode", "type", "name", "index")],
                [one["change"][key] for key in ("actions", "before")],
                [
                    one["change"][key].get(name)
                    for key in ("after", "after_unknown")
                    for name in ("input", "id")
                ],
            )
            for one in document["resource_changes"]
        }

    assert summary(views) == summary(plan)


def test_planned_values_agree_with_a_real_plan(views, plan):
    def summary(module):
        resources = {one["address"]: one["values"]["input"] for one in module.get("resources", ())}
        return resources, {child["address"]: summary(child) for child in module.get("child_modules", ())}

    assert summary(views["planned_values"]["root_module"]) == summary(plan["planned_values"]["root_module"])


def test_outputs_and_variables_agree_with_a_real_plan(views, plan):
    assert views["output_changes"] == plan["output_changes"]
    assert views["planned_values"]["outputs"]["known"]["value"] == 2
    assert views["variables"]["size"]["value"] == plan["variables"]["size"]["value"]


def test_configuration_lists_what_a_real_plan_declares(views, plan):
    def summary(module):
        calls = {
            name: (call["source"], summary(call["module"]))
            for name, call in module.get("module_calls", {}).items()
        }
        return {one["address"] for one in module["resources"]}, calls

    assert summary(views["configuration"]["root_module"]) == summary(plan["configuration"]["root_module"])


def test_conftest_lists_every_instance_under_its_name(views):
    inputs = [body["input"] for body in views["resource"]["terraform_data"]["a"]]
    assert inputs == [{"n": 0, "tags": ["x"]}, {"n": 1, "tags": ["x"]}, "k"]
    assert views["module"]["m"] == [{"source": "./m", "name": "k", "for_each": ["k"]}]
    assert views["variable"]["size"][0]["default"] == 2
    assert views["output"]["known"][0]["value"] == 2
    assert "data" not in views


def test_providers_settings_and_old_type_names():
    views = views_of("""
        terraform {
          required_providers {
            huaweicloud = { source = "huaweicloud/huaweicloud" }
          }
          backend "s3" { bucket = "state" }
        }
        provider "huaweicloud" {
          alias  = "b"
          region = lower("CN-NORTH-4")
        }
        data "huaweicloud_vpc" "v" { name = "main" }
        resource "huaweicloud_vpc_v1" "v" { name = "new" }
    """)
    assert views["provider"]["huaweicloud"][0]["region"] == "cn-north-4"
    assert views["data"]["huaweicloud_vpc"]["v"][0]["name"] == "main"
    assert list(views["resource"]) == ["huaweicloud_vpc_v1"]
    assert views["terraform"][0]["backend"] == {"s3": [{"bucket": "state"}]}
    assert (
        views["terraform"][0]["required_providers"][0]["huaweicloud"]["source"] == "huaweicloud/huaweicloud"
    )
    provider = views["configuration"]["provider_config"]["huaweicloud.b"]
    assert (provider["alias"], provider["expressions"]["region"]) == ("b", {"constant_value": "cn-north-4"})
    assert provider["full_name"].endswith("/huaweicloud/huaweicloud")
    assert [(one["mode"], one["change"]["actions"]) for one in views["resource_changes"]] == [
        ("data", ["read"]),
        ("managed", ["create"]),
    ]
