"""Real plans from OpenTofu, against the templates that they were made from."""

import json

import pytest

from policy_gate.errors import InputError, LimitError
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import Limits
from policy_gate.model.stack import MASK
from policy_gate.model.variables import VariableAssignment
from policy_gate.terraform.plan.reader import read_plan
from policy_gate.terraform.provider.facts import ProviderFacts
from tests.support import tofu
from tests.support.stacks import valid_stack

pytestmark = pytest.mark.tofu

FILES = {
    "main.tf": """
variable "pin" {
  default   = "Xk29-fq7"
  sensitive = true
}
variable "size" { type = number }
variable "given" { default = "unused" }
locals {
  written = "in-a-local"
  passed  = "a-${var.given}"
}
resource "terraform_data" "base" {
  count = 2
  input = { pin = var.pin, list = [1, null, 2.5], none = null, empty = [], size = var.size }
}
resource "terraform_data" "paired" {
  count            = 2
  input            = terraform_data.base[count.index].id
  triggers_replace = terraform_data.base[*].id
}
resource "terraform_data" "keyed" {
  for_each = toset(["a.b", "q\\"]$${x}", "桶"])
  input    = { name = each.key, owner = terraform_data.base[1].id }
}
resource "terraform_data" "follower" {
  for_each = terraform_data.keyed
  input    = each.value.id
}
resource "terraform_data" "chosen" {
  input = terraform_data.literal.id == "" ? terraform_data.base[0].id : null
}
resource "terraform_data" "literal" { input = "text" }
resource "terraform_data" "defaulted" { input = var.pin }
resource "terraform_data" "given" { input = upper(var.given) }
resource "terraform_data" "local" { input = local.written }
resource "terraform_data" "local_given" { input = local.passed }
resource "terraform_data" "never" { count = 0 }
module "child" {
  source   = "./child"
  for_each = toset(["x", "y"])
  parent   = terraform_data.base[0].id
}
resource "terraform_data" "after_child" { input = module.child["y"].id }
output "partly" { value = { known = 1, open = terraform_data.literal.id } }
output "hidden" {
  value     = var.pin
  sensitive = true
}
""",
    "child/main.tf": """
variable "parent" {}
resource "terraform_data" "inner" { input = var.parent }
output "id" { value = terraform_data.inner.id }
""",
}


def stack_from(plan):
    data = plan if isinstance(plan, bytes) else json.dumps(plan).encode()
    snapshot = snapshot_of_bytes("plan.json", b'{"format_version": 1}', Limits())
    snapshot.read = lambda path: data
    return read_plan(snapshot, ProviderFacts())


@pytest.fixture(scope="module")
def plan():
    return tofu.plan(FILES, "-var=size=3", "-var=given=by-hand")


@pytest.fixture(scope="module")
def stacks(plan):
    given = VariableAssignment("size", "3"), VariableAssignment("given", "by-hand")
    return stack_from(plan), valid_stack(FILES, *given)


def view(entity):
    return {
        "names": (entity.section, entity.type, entity.name, entity.module, entity.key, entity.provider),
        "values": {name: value for name, value in entity.values.items() if name != "nullable"},
        "holes": sorted((hole.path, hole.is_set, hole.linked) for hole in entity.holes),
        "sensitive": set(entity.sensitive),
        "read_only": entity.read_only,
        "refs": entity.refs,
        "referrers": set(entity.referrers),
    }


def test_a_plan_gives_the_stack_that_its_template_gives(stacks):
    planned, evaluated = stacks
    assert planned.entities.keys() == evaluated.entities.keys()
    for address, entity in evaluated.entities.items():
        if entity.section == "modules":
            assert planned.entities[address].values["source"] == entity.values["source"]
        else:
            assert view(planned.entities[address]) == view(entity), address
    assert not planned.errors
    assert not planned.warnings


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("literal", "template"),
        ("defaulted", "template"),
        ("local", "template"),
        ("given", "deployment"),
        ("local_given", "deployment"),
        ("after_child", "computed"),
    ],
)
def test_origins_agree_too(stacks, name, origin):
    assert [stack.explainer.origin(f"terraform_data.{name}", ("input",)) for stack in stacks] == [origin] * 2


def test_a_plan_has_secrets_and_traces_but_no_places(stacks):
    explainer = stacks[0].explainer
    assert stacks[0].masker.mask("It is Xk29-fq7") == f"It is {MASK}"
    assert explainer.place("terraform_data.given", ("input",)) is None
    assert explainer.enclosing("terraform_data.given", ("input",)) == []
    assert [step.what for step in explainer.trace("terraform_data.given", ("input",))] == ["var.given"]


def test_a_plan_over_existing_resources(tmp_path):
    kept = """
        resource "terraform_data" "old" { input = "a" }
        locals { old = terraform_data.old.id }
        data "terraform_remote_state" "other" {
          backend = "local"
          config  = { path = "other.tfstate" }
        }
    """
    (tmp_path / "other.tfstate").write_text(
        '{"version": 4, "outputs": {"n": {"value": 1, "type": "number"}}}'
    )
    (tmp_path / "main.tf").write_text(
        kept + 'resource "terraform_data" "gone" {}\noutput "gone" { value = 1 }'
    )
    tofu.run(tmp_path, "apply", "-auto-approve")
    (tmp_path / "main.tf").write_text(kept + 'resource "terraform_data" "new" { input = local.old }')
    tofu.run(tmp_path, "plan", "-out=plan")
    entities = stack_from(tofu.run(tmp_path, "show", "-json", "plan").encode()).entities
    assert entities.keys() == {
        "terraform_data.old",
        "terraform_data.new",
        "data.terraform_remote_state.other",
    }
    assert entities["data.terraform_remote_state.other"].values["outputs"] == {"n": 1}
    assert [link.address for link in entities["terraform_data.new"].refs["input"]] == ["terraform_data.old"]
    assert entities["terraform_data.old"].read_only == frozenset()
    with pytest.raises(InputError, match="a state, not a plan"):
        stack_from(tofu.run(tmp_path, "show", "-json").encode())


def test_an_index_that_the_plan_does_not_keep_is_no_link():
    source = """
        resource "terraform_data" "a" { count = 3 }
        resource "terraform_data" "b" {
          for_each = { x = { n = 2 }, y = { n = 0 } }
          input    = terraform_data.a[each.value.n].id
        }
    """
    entity = stack_from(tofu.plan({"main.tf": source})).entities['terraform_data.b["x"]']
    assert entity.refs == {}
    assert [(hole.path, hole.linked) for hole in entity.holes] == [(("input",), False)]


def test_what_a_targeted_plan_leaves_out_is_named():
    files = {"main.tf": 'resource "terraform_data" "a" {}\nresource "terraform_data" "b" {}\n'}
    [warning] = stack_from(tofu.plan(files, "-target=terraform_data.a")).warnings
    assert "leaves out terraform_data.b;" in warning.message


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"errored": True}, "Planning failed"),
        ({"complete": False}, "incomplete"),
        ({"deferred_changes": [{}]}, "incomplete"),
        ({"format_version": "2.0"}, "format_version"),
        ({"resource_changes": [{"address": "a.b"}]}, "does not have the form"),
        ({"resource_changes": "many"}, "does not have the form"),
        ({"variables": {"a": {"value": float("nan")}}}, "out of range"),
    ],
)
def test_a_plan_that_cannot_be_trusted_is_refused(plan, change, complaint):
    with pytest.raises(InputError, match=f"plan.json: .*{complaint}"):
        stack_from(plan | change)


def test_broken_json_is_refused(plan):
    with pytest.raises(InputError, match="not valid JSON"):
        stack_from(json.dumps(plan).encode()[:-20])
    with pytest.raises(LimitError, match="nesting"):
        stack_from(b'{"a":' * 100_000)


def test_an_output_that_shows_a_sensitive_variable_holds_a_secret():
    template = """
variable "db_password" {
  default   = "Xk29-fq7"
  sensitive = true
}
output "shown" { value = "app:${nonsensitive(var.db_password)}" }
output "counted" { value = nonsensitive(length(var.db_password)) }
output "alike" { value = "Xk29-fq7" }
"""
    outputs = (each for each in stack_from(tofu.plan({"main.tf": template})).entities.values())
    assert {
        each.name: each.values["secret_sources"] for each in outputs if "holds_secret" in each.values
    } == {"shown": ["var.db_password"]}
