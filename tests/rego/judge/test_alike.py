"""Judging one resource for all that look the same changes no answer, and saves the work."""

import random

import pytest

from policy_gate.rego.input.document import build_input
from policy_gate.rego.judge.alike import Lookalikes
from policy_gate.rego.judge.guards import GuardEvaluator
from tests.rego.rule_shapes import DATA, SHAPES, each, saying
from tests.support.policy_input import CONTEXT, IdOf, Rules, Unknown, judged, stack_from

OPEN = Unknown()
CHOICES = {
    "acl": ["public", "private", OPEN],
    "on": [True, 1, False, None, OPEN, Unknown(is_set=True)],
    "size": [1, 9, OPEN],
    "tags": [None, {"env": "prod"}, {"env": OPEN}, OPEN],
    "zones": [None, ["a"], ["b", OPEN]],
    "disks": [[], [{"size": 9, "key": OPEN}], [{"size": 1, "key": OPEN}], [{"size": OPEN}, {"size": 1}]],
}
OWN = {
    "by_name": each('r.name == "b1"\nr.values.acl == "public"'),
    "by_key": each('some key, same in input.resources.box\nkey == "box.b1"\nsame.values.acl == "public"'),
    "with_finding": saying(
        'tf.finding(r, "acl", "x")', 'some r in input.resources.box\nr.values.acl == "public"'
    ),
    "two_values": each('r.values.on == true\nr.values.acl == "public"'),
}


@pytest.fixture(scope="module")
def rules():
    return Rules(SHAPES | OWN, DATA)


def near_copies(seed):
    """Boxes that each differ from the first in one argument, or in being locked or a stand-in."""
    chance = random.Random(seed)
    first = {name: chance.choice(values) for name, values in CHOICES.items()}
    boxes = {
        f"box.b{number}": first | {name: chance.choice(CHOICES[name])}
        for number, name in enumerate(chance.choices(list(CHOICES), k=8))
    }
    locks = {"lock.l": {"box": chance.choice([IdOf("box.b2"), OPEN]), "on": chance.choice([True, OPEN])}}
    return stack_from(boxes | locks, stand_ins=chance.sample(list(boxes), chance.randrange(2)))


def test_the_hits_are_those_of_judging_each_resource(rules, monkeypatch):
    cases = [(name, near_copies(seed)) for seed in range(5) for name in rules.reads]
    outcomes = rules.check(cases)
    monkeypatch.setattr(Lookalikes, "first", lambda self, pins: pins)
    for (name, _), (given, raw, hits) in zip(cases, outcomes, strict=True):
        assert hits == judged(given, name, raw), name


def test_more_alike_resources_need_no_more_solving(rules, monkeypatch):
    solved, solve = [], GuardEvaluator.solve
    monkeypatch.setattr(GuardEvaluator, "solve", lambda *given: solved.append(given) or solve(*given))

    def work(count):
        solved.clear()
        boxes = {f"box.b{number}": {"acl": OPEN, "on": number % 2 == 0} for number in range(count)}
        given = build_input(stack_from(boxes), CONTEXT, {"two_values": rules.reads["two_values"]})
        assert len(judged(given, "two_values", [])) == count // 2
        return len(solved)

    assert work(40) == work(2)


def test_naming_a_stand_in_in_a_finding_does_not_read_its_key(rules):
    stack = stack_from({"box.b[*]": {"acl": OPEN, "on": True}}, stand_ins=["box.b[*]"])
    [(_, _, hits)] = rules.check([("with_finding", stack)])
    assert [hit.path for hit in hits] == [("acl",)]
