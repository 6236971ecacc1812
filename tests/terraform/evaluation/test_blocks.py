"""Dynamic blocks, data sources and providers, which OpenTofu cannot plan without a provider."""

import json

import pytest

from policy_gate.values.marks import Cause
from tests.support.hcl_text import data
from tests.support.stacks import stack_of, valid_stack


def thing(body, prelude=""):
    return valid_stack(f'{prelude}\nresource "acme_thing" "t" {{\n{body}\n}}').entities["acme_thing.t"]


def dynamic(name, collection, *content, iterator=""):
    iterator = f"iterator = {iterator}\n" if iterator else ""
    return (
        f'dynamic "{name}" {{\nfor_each = {collection}\n{iterator}content {{\n'
        + "\n".join(content)
        + "\n}\n}\n"
    )


@pytest.mark.parametrize(
    ("collection", "pairs"),
    [
        ('["b", "a"]', [[0, "b"], [1, "a"]]),
        ('toset(["b", "a"])', [["a", "a"], ["b", "b"]]),
        ("{ b = 1, a = 2 }", [["a", 2], ["b", 1]]),
        ('sensitive(["a"])', [[0, "a"]]),
        ("[]", []),
    ],
)
def test_a_dynamic_block_is_made_for_each_item(collection, pairs):
    values = thing(dynamic("rule", collection, "pair = [rule.key, rule.value]")).values
    assert [block["pair"] for block in values.get("rule", [])] == pairs


def test_nested_dynamic_blocks_keep_their_order_and_see_outer_iterators():
    inner = dynamic("port", "outer.value", 'name = "${outer.key}${port.value}"')
    body = "rule { n = 0 }\n" + dynamic("rule", "{ a = [1, 2] }", inner, iterator="outer") + "rule { n = 9 }"
    assert thing(body).values == {"rule": [{"n": 0}, {"port": [{"name": "a1"}, {"name": "a2"}]}, {"n": 9}]}


def test_an_unknown_dynamic_block_is_a_hole_that_hides_no_sibling():
    unknown = dynamic("rule", "var.rules", "n = rule.value")
    alone, beside = (
        thing(unknown, 'variable "rules" {}'),
        thing(unknown + "rule { n = 1 }", 'variable "rules" {}'),
    )
    assert (alone.values, [(hole.path, hole.is_set) for hole in alone.holes]) == ({}, [(("rule",), False)])
    assert (beside.values, [hole.path for hole in beside.holes]) == (
        {"rule": [None, {"n": 1}]},
        [("rule", 0)],
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (dynamic("rule", "null"), "not null"),
        (dynamic("rule", '"a"'), "not a string"),
        (dynamic("lifecycle", "[]"), "cannot be dynamic"),
        (dynamic("rule", "[1]", "n = rule.value", iterator="r"), "rule.value is not declared"),
        ('dynamic "rule" { for_each = [] }', 'needs a "content"'),
    ],
)
def test_a_malformed_dynamic_block_is_refused(body, words):
    [error] = stack_of(f'resource "acme_thing" "t" {{\n{body}\n}}').errors
    assert words in error.message


def test_blocks_with_labels_form_a_map():
    assert thing('port "a" { n = 1 }\nport "b" { n = 2 }').values == {"port": {"a": {"n": 1}, "b": {"n": 2}}}


def test_meta_arguments_stay_out_of_values():
    body = """
        name = "n"
        provider = acme
        depends_on = []
        lifecycle { prevent_destroy = true }
        connection { host = self.ip }
        provisioner "local-exec" { command = "true" }
    """
    assert thing(body).values == {"name": "n"}


def test_a_data_source_knows_its_arguments_and_not_its_results():
    found = thing(
        "name = data.acme_image.i.name\nimage = data.acme_image.i.images[0].id",
        'data "acme_image" "i" { name = "ubuntu" }',
    )
    assert found.values == {"name": "ubuntu"}
    assert [hole.causes for hole in found.holes] == [{Cause("data", "data.acme_image.i.images")}]


def test_a_nested_block_of_another_resource_has_computed_attributes_too():
    found = thing(
        "a = acme_host.h.nic[0].subnet\nb = try(acme_host.h.nic[0].ip, 1)",
        'resource "acme_host" "h" {\n nic { subnet = "s" }\n}',
    )
    assert (found.values, [hole.path for hole in found.holes]) == ({"a": "s"}, [("b",)])


def test_references_become_links():
    stack = valid_stack("""
        resource "huaweicloud_vpc" "v" { for_each = toset(["a", "b"]) }
        resource "huaweicloud_vpc_subnet" "s" {
          for_each = huaweicloud_vpc.v
          vpc_id   = each.value.id
        }
    """)
    subnet = stack.entities['huaweicloud_vpc_subnet.s["b"]']
    assert [link.address for link in subnet.refs["vpc_id"]] == ['huaweicloud_vpc.v["b"]']
    assert [(hole.is_set, hole.linked) for hole in subnet.holes] == [(True, True)]


@pytest.mark.parametrize(
    "repetition", ["count = var.n", "for_each = var.n", 'for_each = toset(["a", var.n])']
)
def test_an_unknown_number_of_instances_leaves_a_stand_in(repetition):
    stack = valid_stack(
        'variable "n" {}\n'
        + data("a", repetition, 'input = "known"')
        + data("b", 'input = try(terraform_data.a[0].input, "none")')
    )
    stand_in = stack.entities["terraform_data.a[*]"]
    assert (stand_in.values, stand_in.stand_in) == ({"input": "known"}, {Cause("variable", "var.n")})
    assert stack.entities["terraform_data.b"].values == {}


def test_an_error_in_an_instance_that_may_not_exist_only_warns():
    stack = valid_stack(
        'variable "n" {}\nvariable "none" { default = [] }\n'
        + data("a", "count = var.n", "input = var.none[0]")
    )
    assert [warning.line for warning in stack.warnings] == [5]
    assert [hole.path for hole in stack.entities["terraform_data.a[*]"].holes] == [("input",)]


def test_providers_are_inherited_or_passed():
    stack = valid_stack(
        {
            "main.tf": """
            variable "region" { default = "cn-north-4" }
            provider "huaweicloud" {
              alias    = "each"
              for_each = toset(["ap-southeast-1"])
              region   = each.key
            }
            provider "huaweicloud" { region = var.region }
            module "inherits" { source = "./m" }
            module "passed" {
              source    = "./m"
              for_each  = toset(["ap-southeast-1"])
              providers = { huaweicloud = huaweicloud.each[each.key] }
            }
        """,
            "m/main.tf": 'resource "huaweicloud_vpc" "v" {}',
        }
    )
    providers = [entity.provider for entity in stack.entities.values() if entity.section == "resources"]
    assert [stack.entities[address].values["region"] for address in providers] == [
        "cn-north-4",
        "ap-southeast-1",
    ]
    assert stack.region == "cn-north-4"


def test_settings_hold_no_secret():
    stack = valid_stack("""
        terraform {
          required_version = ">= 1.5"
          required_providers { huaweicloud = { source = "huaweicloud/huaweicloud" } }
          backend "s3" {
            bucket     = "state"
            secret_key = "hunter2hunter2"
          }
        }
    """)
    assert stack.settings == {
        "required_version": ">= 1.5",
        "required_providers": {"huaweicloud": {"source": "huaweicloud/huaweicloud"}},
        "backend": {"s3": {"bucket": "state", "secret_key": "(sensitive)"}},
    }


def test_json_gives_the_same_values_as_native_syntax():
    native = valid_stack(
        'resource "huaweicloud_obs_bucket" "b" {\ntags = { a = "b" }\nlogging { target_bucket = "t" }\n'
        + dynamic("cors_rule", '["*"]', "allowed_origins = [o.value]", iterator="o")
        + "}"
    )
    cors = {"for_each": ["*"], "iterator": "o", "content": {"allowed_origins": ["${o.value}"]}}
    body = {"tags": {"a": "b"}, "logging": {"target_bucket": "t"}, "dynamic": {"cors_rule": cors}}
    as_json = valid_stack({"main.tf.json": json.dumps({"resource": {"huaweicloud_obs_bucket": {"b": body}}})})
    values = as_json.entities["huaweicloud_obs_bucket.b"].values
    assert values == native.entities["huaweicloud_obs_bucket.b"].values
    assert values["cors_rule"][0]["allowed_origins"] == ["*"]


def test_an_override_replaces_all_blocks_of_a_type():
    stack = valid_stack(
        {
            "main.tf": 'resource "acme_thing" "t" {\na { n = 1 }\nb { n = 1 }\n'
            + dynamic("a", "[1]", "n = 2")
            + "}",
            "override.tf": 'resource "acme_thing" "t" {\na { m = 3 }\n}',
        }
    )
    assert stack.entities["acme_thing.t"].values == {"a": [{"m": 3}], "b": [{"n": 1}]}
