"""What a plan cannot show: causes, references, laziness and messages."""

import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.scope import Lazy
from policy_gate.values.deep import causes_in, survey
from policy_gate.values.marks import SENSITIVE, SEVERAL, UNDETERMINED, Reference
from policy_gate.values.presence import presence_of
from policy_gate.values.types import BOOL, STRING
from policy_gate.values.value import Marked, Presence, unmark
from tests.support.evaluation import causes, resource, unknown, value_of
from tests.support.expression_generator import expressions

A, B = Reference("a.a", "id"), Reference("b.b", "id")
LINKED = {"a": Marked("x", frozenset({A})), "b": Marked("y", frozenset({B})), "u": unknown("u")}


class Parts(Lazy):
    def __init__(self, parts):
        self.parts = parts

    def step(self, key):
        if key not in self.parts:
            raise TemplateError(f"There is no {key}")
        return self.parts[key]

    def force(self):
        raise AssertionError("The whole was evaluated")

    def splat_items(self):
        return list(self.parts.values())


@pytest.mark.parametrize(
    "text",
    [
        *("a + b", "a == b", "a && b", "a[b]", '"${a}-${b}"', "a ? b : 1", "try([a, b], 1)", "can([a, b])"),
        *(
            "{ (a) = 1, c = b }",
            "[for x in [a, b] : 1 if x]",
            "max(a, b...)",
            '"%{ for x in [a, b] }${x}%{ endfor }"',
        ),
    ],
)
def test_an_unknown_result_has_every_cause(text):
    assert causes_in(value_of(text, a=unknown("a"), b=unknown("b"))) == causes("a", "b")


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ('"${a}-${b}"', {A, B}),
        ("[a] == [b]", {A, B}),
        ("true ? a : b", {A}),
        ("u ? a : b", {A, B, UNDETERMINED}),
        ("[a, b][u]", {UNDETERMINED}),
        ("[for x in [a, b] : x if x == a || u]", {A, B, UNDETERMINED}),
        ("try([a, u], b)", {A, SEVERAL}),
        ("{ x = 1 }[a]", {A}),
    ],
)
def test_references_follow_the_value(text, marks):
    assert survey(value_of(text, **LINKED)).marks == marks


def test_a_variable_with_no_value_may_be_null():
    assert value_of("v == null", v=unknown("v", STRING, presence=Presence.SUPPLIED)) == unknown(
        "v", BOOL, not_null=True
    )


@pytest.mark.parametrize(
    ("text", "supplied"),
    [("v.a[0]", True), ('v ? v : "a"', True), ("v ? v : null", False), ("try(v.a, null)", False)],
)
def test_a_supplied_value_stays_so_unless_null_may_replace_it(text, supplied):
    assert (
        presence_of(value_of(text, v=unknown("v", presence=Presence.SUPPLIED))) >= Presence.SET
    ) is supplied


@pytest.mark.parametrize(
    ("text", "is_known"),
    [
        ('try(regex("^prod", u) != null, false)', False),
        ('try(length(regex("^(a)-(.*)", u)) > 0, false)', False),
        ("try(anytrue([{ a = true }[u], true]), false)", False),
        ("try([for each in [u] : [each.x, 1][1]][0], 0)", False),
        ("try(try(length([u.x])), 0)", False),
        ("can(length([u.x]))", False),
        ("try(length([u.x]), 1)", True),
        ("try(length(concat([u], [u])), 0)", True),
        ("can(length([{ a = u }.a]))", True),
    ],
)
def test_a_known_result_is_in_doubt_if_a_step_on_the_way_may_fail(text, is_known):
    assert bool(causes_in(value_of(text, u=unknown("u")))) != is_known


@pytest.mark.parametrize("text", ["%s[0]", "length(%s)"])
def test_a_set_with_an_unknown_gives_a_loop_no_order_or_length(text):
    assert causes_in(value_of(text % '[for n in toset([u, "logs"]) : n]', u=unknown("u", STRING)))


@pytest.mark.parametrize(
    "text", ["r.id", 'r["id"]', 'r == { name = "a" }', "[for k, v in r : k]", "try(r.id, 1)", "can(r.id)"]
)
def test_what_a_resource_may_also_have_is_unknown(text):
    assert causes_in(value_of(text, r=resource(name="a")))


@pytest.mark.parametrize(
    "text",
    ["r != null", 'r[*].name == ["a"]', '(true ? [r] : [])[0].name == "a"', '(true ? r : {}).name == "a"'],
)
def test_what_a_resource_is_given_is_known(text):
    assert value_of(text, r=resource(name="a")) is True


def test_a_traversal_evaluates_only_what_it_names():
    module = Parts({0: Parts({"name": "a"}), 1: Parts({"name": "b"})})
    assert value_of('[m[1]["name"], m[*].name]', m=module) == ("b", ("a", "b"))
    assert causes_in(value_of("m[u].name", m=module, u=unknown("u"))) == causes("u")


@pytest.mark.parametrize(
    "text",
    [
        *("{ a = 1 }[s]", "tomap({ a = 1 })[s]", "[1][s]", "m[s]", "s + 1", "!s", "s ? 1 : 2", "s.a"),
        *("{ for x in [1, 2] : s => x }", "try({}[s])", "true ? { (s) = [] } : { a = 1 }"),
        "tolist([{ (s) = [] }, { (s) = 1 }])",
    ],
)
def test_an_error_never_quotes_a_sensitive_value(text):
    with pytest.raises(TemplateError) as caught:
        value_of(text, s=Marked("hunter2", frozenset({SENSITIVE})), m=Parts({}))
    assert "hunter2" not in f"{caught.value} {caught.value.hint}"


def test_an_error_points_at_the_innermost_expression():
    with pytest.raises(TemplateError) as caught:
        value_of('[\n  1,\n  true && upper({ a = 1 }.b) == "",\n]')
    assert (str(caught.value), caught.value.span.text) == (
        'main.tf:3: The object has no attribute "b"',
        "{ a = 1 }.b",
    )


def test_any_expression_gives_a_template_error_or_a_value_whose_unknowns_have_causes():
    def is_explained(value):
        value = unmark(value)[0]
        if isinstance(value, tuple | dict):
            return all(map(is_explained, value.values() if isinstance(value, dict) else value))
        return bool(getattr(value, "causes", True))

    names = {"terraform_data": {"x": {"id": unknown("id"), "output": resource(a=1)}}}
    evaluated = 0
    for text in expressions(seed=7, count=3000):
        try:
            value = value_of(text, **names)
        except TemplateError as error:
            assert error.line == 1, text
        else:
            assert is_explained(value), text
            evaluated += 1
    assert evaluated > 1500
