"""A rule's remedy is read with its METADATA."""

import pytest

from policy_gate.errors import PolicyError
from policy_gate.model.remedy import Remedy
from tests.support.opa import engine_with, policy_set

LIBRARY = policy_set({"gate.rego": 'package gate.words\nhello := "hello"'}, "library")


@pytest.fixture(scope="module")
def remedies(tmp_path_factory):
    def of(remedy):
        metadata = f"# METADATA\n# custom:\n#   parameters: [days]\n#   remedy: {remedy}\n"
        text = metadata + 'package a\ndeny contains "x"\n'
        return engine.compile([policy_set({"a.rego": text})], LIBRARY).rules["a"].remedies

    with engine_with(tmp_path_factory.mktemp("cache")) as engine:
        yield of


def test_alternatives_keep_their_order(remedies):
    assert remedies("[{set: {a.b: {parameter: days}}, at: a.b, risk: Careful.}, {remove: [c, .]}]") == (
        Remedy(set={"a.b": {"parameter": "days"}}, at=("a.b",), risk="Careful."),
        Remedy(remove=("c", ".")),
    )


@pytest.mark.parametrize(
    ("remedy", "said"),
    [
        ("Set acl", "must be a mapping"),
        ("{sett: {a: 1}}", 'no key "sett"'),
        ("{risk: x}", "needs one of set"),
        ("{set: [a]}", "set must be a mapping"),
        ("{set: {a.0.b: 1}}", "is not a path"),
        ("{set: {count: 0}}", "cannot change count"),
        ("{set: {a: null}}", "cannot set null"),
        ("{set: {a: {attribute: id}}}", "only a remedy's create"),
        ("{set: {a: {parameter: weeks}}}", 'the parameter "weeks"'),
        ("{set: {a: {with: 1}}}", "takes a list or text"),
        ("{add: {a: {b: {without: [c]}}}}", "directly under a path of set"),
        ("{add: {a: 1}}", "mapping of its arguments"),
        ("{remove: a, in_place: maybe}", "true or false"),
    ],
)
def test_a_faulty_remedy_is_refused_at_its_place(remedies, remedy, said):
    with pytest.raises(PolicyError, match=said) as raised:
        remedies(remedy)
    assert raised.value.file.endswith("a.rego")
