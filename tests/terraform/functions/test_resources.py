"""Resources as arguments: attributes that we cannot list, and references that links are made from."""

import pytest

from policy_gate.values.deep import survey
from policy_gate.values.marks import SEVERAL, UNDETERMINED, WITH_TEXT, Cause, Reference
from policy_gate.values.value import Marked, OpenObject, Unknown, unmark
from tests.terraform.functions.harness import Evaluator


def computed(subject):
    return frozenset({Cause("computed", subject)})


def resource(address):
    name = Marked(address, frozenset({Reference(address, "name")}))
    return OpenObject({"name": name}, lambda key: Unknown(computed(f"{address}.{key}")), computed(address))


evaluate = Evaluator(a=resource("a"), b=resource("b"))


@pytest.mark.parametrize(
    "text",
    [
        "keys(a)",
        "values(a)",
        "length(a)",
        "tomap(a)",
        "jsonencode([a])",
        "yamlencode(a)",
        'format("%v", a)',
        "keys(merge(a, { x = 1 }))",
        "merge({ x = 1 }, a).x",
        "distinct([a, a])",
    ],
)
def test_what_depends_on_every_attribute_is_unknown(text):
    assert isinstance(unmark(evaluate(text))[0], Unknown)


@pytest.mark.parametrize(
    "text",
    [
        'lookup(a, "id", "default")',
        "merge(a, { x = 1 }).id",
        "one([a]).id",
        "element(concat([a], [b]), 0).id",
        "flatten([[a], [b]])[0].id",
        "values({ k = a })[0].id",
        "coalescelist([], [a])[0].id",
        "coalesce(null, a).id",
        "tolist([a, b])[0].id",
        'templatestring("$${id}", a)',
    ],
)
def test_an_absent_attribute_is_asked_of_the_resource(text):
    assert unmark(evaluate(text))[0].causes == computed("a.id")


def test_known_attributes_survive_a_merge():
    assert evaluate("merge(a, { x = 1 }).x") == 1
    assert unmark(evaluate('merge({ name = "x" }, a).name'))[0] == "a"


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("coalesce(a.name, b.name)", {"a"}),
        ('coalesce("other", b.name)', set()),
        ("coalescelist([a.name], [b.name])", {"a"}),
        ('compact(["", a.name, b.name])[1]', {"b"}),
        ("element([a.name, b.name], 1)", {"b"}),
        ('lookup({ x = a.name, y = b.name }, "x")', {"a"}),
        ("merge({ x = a.name }, { x = b.name }).x", {"b"}),
        ('zipmap(["x", "y"], [a.name, b.name]).x', {"a"}),
        ("compact([a.name, b.name, local.text])", {"a", "b"}),
        ('join(",", [a.name, b.name])', {"a", "b"}),
    ],
)
def test_a_result_refers_to_what_it_was_made_from(text, addresses):
    assert {mark.address for mark in survey(evaluate(text)).marks - {SEVERAL, WITH_TEXT}} == addresses


@pytest.mark.parametrize(
    "text",
    [
        "element([a.name], local.number)",
        "lookup({ x = a.name }, b.id)",
        "coalesce(a.id, b.id)",
        "merge({ id = 1 }, a).id",
    ],
)
def test_a_choice_made_by_an_unknown_is_undetermined(text):
    assert UNDETERMINED in evaluate(text).marks
