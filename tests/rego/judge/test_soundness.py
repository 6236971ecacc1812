"""Seeded properties, in the real OPA: a pass holds for every filling-in, and pruning changes nothing."""

import itertools
import json
import random

import pytest

from policy_gate.rego.input.document import build_input
from policy_gate.rego.reads.builtins import BUILTINS, TYPE_TESTS
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.shape import EXTRA_FIELDS, PLAN_WRAPPERS, VIEWS
from policy_gate.rego.reads.state import Depth
from policy_gate.values.pieces import PLACEHOLDER
from tests.rego.rule_shapes import DATA, SHAPES
from tests.support.policy_input import CONTEXT, IdOf, Rules, Unknown, judged, stack_from

SEED = 20240607
STACKS = 50
FILLINGS = 12

WHOLE_INPUT = ReadSet(
    (
        Read((), Depth.FULL),
        *(Read((view,), Depth.FULL) for view in (*VIEWS, *PLAN_WRAPPERS)),
        *(Read(("resources", None, None, field), Depth.FULL) for field in EXTRA_FIELDS),
    )
)


class World:
    """A random stack with a few unknowns, and the values that each of them could take."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.domains = {}
        self.odds = self.random.choice([0, 0.04, 0.1, 0.1, 0.2])
        boxes = [f"box.b{index}" for index in range(self.random.choice([1, 1, 2, 3]))]
        crates = ["crate.c"][: self.random.randrange(2)]
        self.resources = {address: self._values() for address in boxes + crates}
        for index in range(self.random.randrange(3)):
            target = self._maybe_unknown(lambda: IdOf(self.random.choice(boxes)), odds=2 * self.odds)
            self.resources[f"lock.l{index}"] = {"box": target, "on": self._one_of(True, False)}
        self.stand_ins = [address for address in self.resources if self.random.random() < self.odds]
        self.stack = stack_from(self.resources, stand_ins=self.stand_ins)

    def _maybe_unknown(self, make, odds=None):
        if self.random.random() >= (self.odds if odds is None else odds):
            return make() if self.random.random() < 0.85 else None
        unknown = Unknown(self.random.random() < 0.5)
        odds, self.odds = self.odds, 0
        values = [make() for _ in range(6)]
        self.odds = odds
        is_empty = [
            value in ([], {}) or (isinstance(value, dict) and not any(value.values())) for value in values
        ]
        filled = [value for value, empty in zip(values, is_empty, strict=True) if not empty]
        if unknown.is_set and not filled:
            return None
        self.domains[id(unknown)] = (unknown, filled if unknown.is_set else [*values, None, None])
        return unknown

    def _one_of(self, *options):
        return self._maybe_unknown(lambda: self.random.choice(options))

    def _some(self, make):
        return self._maybe_unknown(lambda: [make() for _ in range(self.random.randrange(3))])

    def _values(self):
        return {
            "acl": self._one_of("public", "private", "env"),
            "on": self._one_of(True, False),
            "size": self._one_of(1, 9),
            "tags": self._maybe_unknown(
                lambda: {"env": self._one_of("prod", "dev"), "team": self._one_of("x")}
            ),
            "zones": self._some(lambda: self._one_of("a", "b")),
            "disks": self._some(lambda: {"size": self._one_of(1, 9), "key": self._one_of("k")}),
        }

    def filled(self):
        def fill(value):
            if isinstance(value, Unknown):
                return self.random.choice(self.domains[id(value)][1])
            if isinstance(value, dict):
                return {key: fill(item) for key, item in value.items()}
            return [fill(item) for item in value] if isinstance(value, list) else value

        gone = [address for address in self.stand_ins if self.random.random() < 0.4]
        resources = {
            address: fill(values) for address, values in self.resources.items() if address not in gone
        }
        stack = stack_from(resources)
        for address in stack.entities:
            for hole in self.stack.entities[address].holes:  # what fills an unknown is given at deployment
                stack.explainer.given.add((address, hole.path))
        return stack


def whole_input(stack):
    return build_input(stack, CONTEXT, {"": WHOLE_INPUT}).document


@pytest.fixture(scope="module")
def rules():
    return Rules(SHAPES, DATA)


@pytest.fixture(scope="module")
def worlds():
    return [World(SEED + index) for index in range(STACKS)]


@pytest.fixture(scope="module")
def outcomes(rules, worlds):
    pairs = list(itertools.product(worlds, SHAPES))
    return dict(zip(pairs, rules.check([(name, world.stack) for world, name in pairs]), strict=True))


@pytest.fixture(scope="module")
def firing(rules, worlds):
    """The pairs of a world and a rule for which some filling-in makes the rule fire."""
    filled = [
        (world, json.loads(document))
        for world in worlds
        for document in {json.dumps(whole_input(world.filled())) for _ in range(FILLINGS)}
    ]
    answers = rules.evaluate([(list(SHAPES), document) for _, document in filled])
    return {
        (world, name)
        for (world, _), results in zip(filled, answers, strict=True)
        for name, found in zip(SHAPES, results, strict=True)
        if found
    }


def cannot_say(*arguments):
    raise ValueError


# Each takes away some of the judge's means, so that it has to fall back on "possibly".
HANDICAPS = {
    "none": {},
    "no entries": {"decide._ALLOWANCE": 0, "decide._ALLOWANCE_FOR_EACH_ENTITY": 0},
    "one entry": {"decide._ALLOWANCE": 1, "decide._ALLOWANCE_FOR_EACH_ENTITY": 0},
    "no steps": {"guards._STEPS_FOR_EACH_ENTRY": 0},
    "few steps": {"decide._ALLOWANCE": 3, "guards._STEPS_FOR_EACH_ENTRY": 1},
    "no built-ins": {
        "guards.BUILTINS": {
            name: builtin if name in TYPE_TESTS else builtin._replace(function=cannot_say)
            for name, builtin in BUILTINS.items()
        }
    },
}


@pytest.mark.parametrize("handicap", HANDICAPS)
def test_no_filling_in_makes_a_passing_rule_fire(outcomes, firing, handicap, monkeypatch):
    for name, value in HANDICAPS[handicap].items():
        monkeypatch.setattr(f"policy_gate.rego.judge.{name}", value)
    false_passes = {}
    for world, name in firing:
        given, raw, _ = outcomes[world, name]
        if not judged(given, name, raw):
            false_passes[name] = (world.resources, world.stand_ins)
    assert false_passes == {}


def test_pruning_changes_no_result(rules, worlds, outcomes):
    answers = rules.evaluate([(list(SHAPES), whole_input(world.stack)) for world in worlds])
    for world, results in zip(worlds, answers, strict=True):
        for name, expected in zip(SHAPES, results, strict=True):
            given, raw, _ = outcomes[world, name]
            assert raw == expected or PLACEHOLDER in json.dumps(given.document), (name, world.resources)


def test_every_shape_both_passes_and_objects(worlds, outcomes):
    """Otherwise the properties would hold for want of cases."""
    for name in SHAPES:
        blocked = {bool(outcomes[world, name][2]) for world in worlds}
        assert blocked == {True, False} or name == "with_function", name


def test_a_read_set_survives_json(rules):
    for reads in rules.reads.values():
        restored = ReadSet.from_json(json.loads(json.dumps(reads.to_json())))
        for part in ("reads", "rows", "warnings"):
            assert list(getattr(restored, part)) == list(getattr(reads, part))
        assert restored.needs_types == reads.needs_types
