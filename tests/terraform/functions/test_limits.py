"""Hostile arguments end in a LimitError before memory is spent, and large honest ones cost little."""

import base64
import gzip
import sys
import tracemalloc

import pytest

from policy_gate.errors import LimitError
from policy_gate.limits import MIB, Limits, enforcing
from tests.terraform.functions.harness import Evaluator

TIGHT = Limits(string_length=100_000, collection_items=6_000, files=200)
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


def doubled(value, times):
    for _ in range(times):
        value = (value, value)
    return value


@pytest.fixture(scope="module")
def evaluate():
    import re2  # noqa: F401 (so that loading these is not counted as memory spent)
    import yaml  # noqa: F401

    return Evaluator(
        {"self.tftpl": b'${templatefile("self.tftpl", {})}'},
        text="a" * 50_000,
        items=("a",) * 5_000,
        shared=doubled((), 60),
        bomb=base64.b64encode(gzip.compress(bytes(16 * MIB))).decode(),
        aliases=ALIASES,
        deep="[" * 50_000,
    )


@pytest.mark.parametrize(
    "text",
    [
        "setproduct(items, items, items)",
        "concat([for _ in items : items]...)",
        "flatten([for _ in items : items])",
        "flatten(shared)",
        "jsonencode(shared)",
        "jsonencode([for _ in items : text])",
        "yamlencode([for _ in items : text])",
        "provider::terraform::encode_expr([for _ in items : text])",
        'format("%999999999999s", "")',
        'format("%.999999999999f", 1)',
        'format(join("", [for _ in items : "%[1]s"]), text)',
        'formatlist("%s%s", items, text)',
        'replace(text, "a", text)',
        'replace(text, "", text)',
        'replace(text, "/a/", text)',
        'replace(text, "/.+/", join("", [for _ in items : "$0"]))',
        'regexall("a", text)',
        'replace(text, "/a/", "")',
        'jsonencode(replace(text, "a", "<"))',
        "join(text, items)",
        'indent(999999999999, "a\\nb")',
        'split("", text)',
        'csvdecode(replace(text, "a", ","))',
        "base64gunzip(bomb)",
        "yamldecode(aliases)",
        "yamldecode(deep)",
        "jsondecode(deep)",
        'jsondecode("[${replace(text, "a", ",")}]")',
        'jsondecode("1e999999999")',
        "parseint(text, 16)",
        'templatefile("self.tftpl", {})',
        'fileset(".", join("", [for _ in range(40) : "{a,b}"]))',
    ],
)
def test_hostile_calls_stop_at_a_limit_that_try_cannot_catch(evaluate, text):
    tracemalloc.start()
    try:
        with enforcing(TIGHT), pytest.raises(LimitError):
            evaluate(f"can({text})")
        assert tracemalloc.get_traced_memory()[1] < 12 * MIB
    finally:
        tracemalloc.stop()


def python_steps(work):
    """Lines of Python run: a measure of cost that no busy machine disturbs."""
    steps = 0

    def count(*_):
        nonlocal steps
        steps += 1
        return count

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        work()
    finally:
        sys.settrace(previous)
    return steps


@pytest.mark.parametrize(
    "call",
    [
        "lookup(mapping, name, null)",
        "element(names, n)",
        "length(names)",
        "length(toset(names))",
        "contains(names, name)",
        "contains(keys(mapping), name)",
        "contains(toset(names), name)",
        "contains(partly, name)",
        "index(names, name)",
        "sort(values(mapping))[n]",
        "coalescelist(names, [])[n]",
        "coalesce(mapping, {})[name]",
        'concat(names, ["last"])[n]',
        "length(slice(names, n, n + 1))",
        "jsondecode(jsonencode(mapping))[name]",
        'templatestring("$${all[n]}", { all = names, n = n })',
    ],
)
def test_a_large_argument_is_not_gone_through_on_every_call(call):
    def cost(size):
        names = tuple(f"name-{n}" for n in range(size))
        evaluate = Evaluator(names=names, mapping={name: name for name in names})
        evaluate.names["partly"] = (*names, evaluate("local.text"))
        evaluate(f'[for n, name in ["name-0"] : {call}]')  # imports the functions
        return python_steps(lambda: evaluate(f"[for n, name in names : {call}]"))

    assert cost(200) < 4.6 * cost(50)
