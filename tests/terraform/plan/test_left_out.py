"""What a real plan does not hold, or no longer manages."""

import pytest

from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import Limits
from policy_gate.terraform.plan.reader import read_plan
from policy_gate.terraform.provider.facts import ProviderFacts
from tests.support import tofu
from tests.support.cli import write
from tests.support.hcl_text import block, call, data

pytestmark = pytest.mark.tofu

NUMBER = 'variable "n" { default = 1 }\n'


def planned(folder, text, *arguments):
    write(folder, {"main.tf": text, "m/main.tf": data("inner")})
    tofu.run(folder, "get")
    tofu.run(folder, "plan", "-out=.plan", *arguments)
    document = tofu.run(folder, "show", "-json", ".plan").encode()
    return read_plan(snapshot_of_bytes("plan.json", document, Limits()), ProviderFacts())


@pytest.mark.parametrize(
    ("more", "target", "named"),
    [
        (data("b", "count = 1"), "a", "terraform_data.b"),
        (data("b", "count = 2"), "b[0]", "terraform_data.a, terraform_data.b[1]"),
        (data("b", "for_each = { k = 1 }"), "a", "terraform_data.b"),
        (data("b", 'for_each = toset(["k"])'), "a", "terraform_data.b"),
        (call("m", "count = 1"), "a", "module.m"),
        (data("b") + data("c", "count = var.n"), "a", "terraform_data.b, perhaps terraform_data.c"),
    ],
)
def test_repeated_blocks_that_a_target_leaves_out_are_named(tmp_path, more, target, named):
    [warning] = planned(tmp_path, NUMBER + data("a") + more, f"-target=terraform_data.{target}").warnings
    assert f"leaves out {named};" in warning.message


def test_a_whole_plan_gets_no_note(tmp_path):
    text = NUMBER + data("a", "count = 0") + data("b", "count = var.n - 1") + data("c", "for_each = {}")
    assert planned(tmp_path, text + call("m", "count = 0") + call("n", "count = 2")).warnings == []


def test_the_state_shows_what_a_target_leaves_out(tmp_path):
    text = NUMBER + data("a") + data("b", "count = var.n")
    planned(tmp_path, text)
    tofu.run(tmp_path, "apply", ".plan")
    [warning] = planned(tmp_path, text, "-target=terraform_data.a").warnings
    assert "leaves out terraform_data.b[0];" in warning.message


def test_what_is_forgotten_deleted_or_moved_is_not_left_out_or_judged_twice(tmp_path):
    planned(tmp_path, data("forgotten") + data("deleted") + data("old"))
    tofu.run(tmp_path, "apply", ".plan")
    removed = block("removed", "from = terraform_data.forgotten", "lifecycle { destroy = false }")
    moved = block("moved", "from = terraform_data.old", "to = terraform_data.new")
    stack = planned(tmp_path, data("new") + removed + moved)
    assert (list(stack.entities), stack.warnings) == (["terraform_data.new"], [])
