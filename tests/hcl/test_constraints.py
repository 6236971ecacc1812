import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.constraints import read_constraint
from policy_gate.hcl.evaluate import evaluate
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.types import NUMBER, STRING
from policy_gate.values.value import Marked, TypedNull
from tests.support.evaluation import parsed, resource, unknown

RULE = 'object({ port = optional(number, "443"), note = optional(string) })'
NO_NOTE = TypedNull(STRING)


def applied(constraint, value):
    return read_constraint(parsed(constraint), evaluate).apply(value)


def test_defaults_fill_absent_and_null_attributes_at_any_depth():
    given = {"web": ({}, {"port": None}, {"port": 80, "extra": 1})}
    assert applied(f"map(list({RULE}))", given) == {
        "web": tuple({"port": port, "note": NO_NOTE} for port in (443, 443, 80))
    }


def test_a_default_gets_its_own_defaults_but_a_null_does_not():
    filled = applied(f"object({{ a = optional({RULE}, {{}}), b = optional({RULE}) }})", {})
    assert filled["a"] == {"port": 443, "note": NO_NOTE}
    assert type(filled["b"]) is TypedNull


def test_a_default_never_replaces_an_unknown():
    assert applied(RULE, {"port": unknown("a", NUMBER)})["port"] == unknown("a", NUMBER, not_null=True)
    assert applied(RULE, resource()) == {"port": unknown("port", NUMBER), "note": unknown("note", STRING)}


def test_marks_survive():
    secret = frozenset({SENSITIVE})
    assert applied(RULE, Marked({}, secret)) == Marked({"port": 443, "note": NO_NOTE}, secret)


@pytest.mark.parametrize(
    ("constraint", "said"),
    [
        ("strng", 'Did you mean "string"'),
        ('"string"', "without quotes"),
        ("list(map)", "map(string)"),
        ("list(string, number)", "list(string)"),
        ("object(string)", "object({"),
        ("list(optional(string))", "only for the attributes"),
        ('object({ "a" = string })', "bare names"),
        ("object({ a = string, a = bool })", "twice"),
        ("object({ a = optional() })", "takes a type"),
        ('object({ a = optional(number, "x") })', "does not fit"),
        ("object({ a = optional(string, var.a) })", "cannot refer"),
        ('object({ a = optional(string, upper("a")) })', "cannot call"),
    ],
)
def test_a_bad_type_is_explained(constraint, said):
    with pytest.raises(TemplateError) as caught:
        read_constraint(parsed(constraint), evaluate)
    assert said in f"{caught.value} {caught.value.hint}"
    assert caught.value.line == 1
