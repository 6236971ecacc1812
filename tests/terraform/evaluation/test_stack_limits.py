import pytest

from policy_gate.limits import Limits, enforcing
from policy_gate.model.variables import VariableAssignment
from tests.support.hcl_text import block, call, called, data
from tests.support.stacks import stack_of, valid_stack
from tests.terraform.stack_cases import SECRET


def chain(first, following, length):
    """Locals, last first, each made from the one before."""
    lines = [f"l{n} = {following.replace('@', f'local.l{n - 1}')}" for n in range(length, 0, -1)]
    return block("locals", *lines, f"l0 = {first}") + data("a", f"input = local.l{length}")


def repeated(source, *lines):
    return block('module "a"', f'source = "{source}"', *lines) + block(
        'module "b"', f'source = "{source}"', *lines
    )


NESTED = 'dynamic "a" {\nfor_each = range(100)\ncontent {\n' * 4 + "}\n}\n" * 4
WIDE = {f"{'m/' * depth}main.tf": repeated("./m") for depth in range(25)} | {f"{'m/' * 25}main.tf": ""}


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        (data("a", "count = 1e9"), "instances"),
        (called(call("a", "count = 100"), data("a", "count = 100")), "instances"),
        (WIDE, "instances"),
        (repeated("./"), "module_depth"),
        (f'resource "acme_thing" "t" {{\n{NESTED}}}', "collection_items"),
        (chain('"x"', '"${@}${@}"', 50), "string_length"),
        (chain("1", "[@, @]", 50), "collection_items"),
        (chain("1", "[@]", 300), "nesting"),
        (data("a", "count = 500", 'input = [format("%010000d", count.index)]'), "unpacked_bytes"),
        (data("a", "count = 500", "input = range(1000)"), "collection_items"),
    ],
    ids=["count", "modules", "calls", "recursion", "dynamic", "string", "doubling", "depth", "text", "items"],
)
def test_a_limit_ends_the_evaluation(files, limit):
    with enforcing(
        Limits(instances=1000, collection_items=10_000, unpacked_bytes=1_000_000, string_length=100_000)
    ):
        [error] = stack_of(files).errors
    assert error.kind == "limit"
    assert f"({limit} = " in error.message


def test_the_deadline_ends_the_evaluation():
    with enforcing(Limits(evaluation_seconds=-1)):
        [error] = stack_of(SECRET, VariableAssignment("s", "late-secret")).errors
    assert "evaluation_seconds" in error.message


def test_a_long_chain_of_locals_is_evaluated_and_traced():
    stack = valid_stack(chain("0", "@ + 1", 3000))
    assert stack.entities["terraform_data.a"].values["input"] == 3000
    steps = stack.explainer.trace("terraform_data.a", ("input",))
    assert (len(steps), steps[0].what, steps[-1].what) == (24, "local.l3000", "local.l0")


def test_an_item_of_a_large_collection_refers_only_to_its_own_resource():
    stack = valid_stack("""
        resource "acme_key" "k" {
          count = 50
          name  = "k${count.index}"
        }
        resource "acme_user" "u" {
          for_each = toset(acme_key.k[*].name)
          key      = "key/${each.value}"
        }
    """)
    assert [link.address for link in stack.entities['acme_user.u["k17"]'].refs["key"]] == ["acme_key.k[17]"]


def test_a_module_source_may_come_from_a_long_chain():
    main = chain('"./m"', "@", 1000) + block('module "a"', "source = local.l1000")
    assert "module.a.terraform_data.d" in valid_stack(called(main, data("d"))).entities


def test_a_long_chain_of_resources_is_evaluated():
    following = [data(f"r{n}", f"input = terraform_data.r{n - 1}.input") for n in range(2000, 0, -1)]
    stack = valid_stack("".join(following) + data("r0", 'input = "first"'))
    assert stack.entities["terraform_data.r2000"].values["input"] == "first"
    assert stack.explainer.origin("terraform_data.r2000", ("input",)) == "template"
