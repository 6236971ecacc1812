import pytest

from policy_gate.errors import LimitError
from policy_gate.hcl import syntax
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Scope
from policy_gate.limits import Limits, enforcing
from policy_gate.values.types import BOOL
from tests.support.evaluation import Context, parsed, unknown, value_of

SMALL = Limits(string_length=10_000, collection_items=10_000)


def repeated(text, start, times=50):
    value = start
    for _ in range(times):
        value = value_of(text, a=value, u=unknown("u", BOOL))
    return value


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ('"${a}${a}"', "string_length"),
        ('"%{ for x in [1, 2] }${a}%{ endfor }"', "string_length"),
        ("tolist([a, a])", "collection_items"),
        ("u ? [a, a] : [a, a]", "collection_items"),
        ("true ? null : [a, a]", "collection_items"),
    ],
)
def test_doubling_ends_at_a_limit(text, limit):
    with enforcing(SMALL), pytest.raises(LimitError, match=f"main.tf:1: .*{limit}"):
        repeated(text, "x")


@pytest.mark.parametrize(
    "text", ["a == a", "true ? a : []", "toset(a)", "try(a, 1)", "can(a)", "true || a == 1"]
)
def test_a_value_that_shares_its_parts_is_refused_when_walked(text):
    with enforcing(SMALL), pytest.raises(LimitError, match="collection_items"):
        value_of(text, a=repeated("[a, a]", 1))


def test_one_part_of_such_a_value_can_still_be_read():
    assert value_of("a" + "[1]" * 50, a=repeated("[a, a]", 7)) == 7


def test_a_deep_value_is_refused():
    with pytest.raises(LimitError, match="nesting"):
        value_of("a == a", a=repeated("[a]", 1, times=300))


def test_nested_loops_cannot_build_more_than_a_value_may_hold():
    with enforcing(SMALL), pytest.raises(LimitError, match="collection_items"):
        value_of("[for x in a : [for y in a : [for z in a : z]]][0][0][0]", a=tuple(range(1000)))


@pytest.mark.parametrize("text", ['[for x in a : "${s}${x}"]', '{ for x in a : "${s}${x}" => 1 }'])
def test_a_loop_cannot_pile_up_long_strings(text):
    with enforcing(Limits(unpacked_bytes=100_000)), pytest.raises(LimitError, match="unpacked_bytes"):
        value_of(text, a=tuple(range(1000)), s="s" * 1000)


def test_a_loop_may_repeat_one_large_value():
    with enforcing(SMALL):
        assert len(value_of("[for x in a : a]", a=tuple(range(1000)))) == 1000


def test_loops_heed_the_deadline():
    with enforcing(Limits(evaluation_seconds=-1)), pytest.raises(LimitError, match="evaluation_seconds"):
        value_of("[for x in [1] : x]")


@pytest.mark.parametrize(("term", "symbol", "result"), [("1", "+", 5000), ("true", "&&", True)])
def test_a_long_chain_of_operators_works(term, symbol, result):
    assert value_of(f" {symbol} ".join([term] * 5000)) == result


@pytest.mark.parametrize(("before", "after"), [("false ? 0 : ", ""), ("true ? 1 : ", ""), ("try(", ")")])
def test_nesting_that_the_parser_allows_works(before, after):
    assert value_of(before * 150 + "1" + after * 150) == 1


def test_a_tree_too_deep_for_python_is_a_limit():
    tree = parsed("1")
    for _ in range(200_000):
        tree = syntax.Parentheses(tree.file, 0, 1, tree)
    with pytest.raises(LimitError, match="nested too deeply"):
        evaluate(tree, Scope(Context(), {}))
