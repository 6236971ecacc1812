"""The `data` document: rules, functions and data files."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.reads import access, calls
from policy_gate.rego.reads.state import (
    Branch,
    Depth,
    LazyCollection,
    Pick,
    RuleScope,
    State,
    UnfollowableError,
    lazy,
)
from policy_gate.rego.reads.terms import ANY_ID, ANYTHING, MISSING_DATA, Term, const
from policy_gate.rego.reads.walker import Walker
from policy_gate.rego.tree import DataPath, Module, Node

_IS_SET = ("gate", "tf", "_is_set")  # also in a set that carries its own copy of the library
_ANY_ID = ("gate", "tf", "any_id")
_TRUE = {"type": "boolean", "value": True}


class _Rule(NamedTuple):
    node: Node
    keys: list[Node]  # the variable keys of its head, as in `by_name[name] := ...`


@dataclass
class _Place:
    rules: list[_Rule] = field(default_factory=list)
    children: dict[str, None] = field(default_factory=dict)
    data: list[Json] = field(default_factory=list)  # what a data file holds here, if anything


def _is_below(path: DataPath, ancestor: DataPath) -> bool:
    return len(path) > len(ancestor) and path[: len(ancestor)] == ancestor


def _gives_true(branch: Node) -> bool:
    value = branch["head"].get("value", _TRUE)
    return bool(value["type"] == "boolean" and value["value"] is True)


class DataDefinitions:
    def __init__(self, modules: Iterable[Module], data: Mapping[str, Json]) -> None:
        self._walker = Walker(self)
        self.misses = self._walker.misses
        self._places: dict[DataPath, _Place] = {(): _Place(data=[data])}
        self._values: dict[tuple[DataPath, RuleScope, bool], list[Branch]] = {}
        for module in modules:
            for rule in module.rules:
                path = module.path_of(rule)
                self._place(path).rules.append(
                    _Rule(rule, rule["head"]["ref"][len(path) - len(module.package) :])
                )
        self.root = self._package(())

    def _place(self, path: DataPath) -> _Place:
        if path not in self._places:
            parent = self._place(path[:-1])
            parent.children[path[-1]] = None
            held = [data[path[-1]] for data in parent.data if isinstance(data, dict) and path[-1] in data]
            self._places[path] = _Place(data=held)
        return self._places[path]

    def forget_values(self) -> None:
        self._values.clear()

    def is_in_rule(self, path: DataPath) -> bool:
        places = (self._places.get(path[: length + 1]) for length in range(len(path)))
        return any(place and place.rules for place in places)

    def arity(self, path: DataPath) -> int:
        return len(self._rules(path)[0]["head"].get("args") or ())

    def _rules(self, path: DataPath) -> list[Node]:
        if path not in self._places or not self._places[path].rules:
            raise UnfollowableError
        return [rule for rule, _ in self._places[path].rules]

    def call(self, state: State, path: DataPath, arguments: list[Term]) -> list[Branch]:
        if any(path[: len(target)] == target for target, _ in state.scope.overrides):
            raise UnfollowableError
        if path[-3:] == _IS_SET and (outcomes := calls.is_set(state, *arguments)) is not None:
            return outcomes
        if path[-3:] == _ANY_ID and (seen := calls.through(state.nested(), arguments[0], ANY_ID)) is not None:
            return access.choose(state, seen)
        return access.choose(state, self._outcomes(state, path, arguments))

    def document(self, state: State, path: DataPath) -> list[Branch]:
        """The value of `data` at the path."""
        for target, value in state.scope.overrides:
            if target == path:
                return [(state, value)]
        place = self._places.get(path)
        is_overridden_below = any(_is_below(target, path) for target, _ in state.scope.overrides)
        if is_overridden_below and (place is None or place.rules):
            raise UnfollowableError
        if place is None:
            parents = self._places[path[:-1]].data if path[:-1] in self._places else []
            held = [const(data[path[-1]]) for data in parents if isinstance(data, dict) and path[-1] in data]
            lacking = ANYTHING if path[0] == "conftest" else MISSING_DATA  # the engine adds that
            return [(state, held[0] if held else lacking)]
        if not place.rules or any(keys for _, keys in place.rules):
            return self._object(state, path, place)
        head = place.rules[0].node["head"]
        if head.get("args"):
            raise UnfollowableError
        if "value" not in head and "key" in head:
            return [(state, lazy("set", lambda inner: self._members(inner, place)))]
        known = (path, state.scope, state.counting)
        if known not in self._values:
            self._values[known] = self._outcomes(state, path, [])
        return access.choose(state, self._values[known])

    def _object(self, state: State, path: DataPath, place: _Place) -> list[Branch]:
        if any(len(keys) > 1 or "value" not in rule["head"] for rule, keys in place.rules):
            # Such heads build nested collections, a piece in each solution.
            everything = Term(
                "array", (lazy("array", lambda inner: self._pieces(inner, place)), self._package(path))
            )
            state, _ = access.consume(state, everything, Depth.FULL)
            return [(state, ANYTHING)]
        if not place.rules:
            return [(state, self._package(path))]
        return [
            (state, lazy("object", lambda inner: self._members(inner, place) + self._children(inner, path)))
        ]

    def _package(self, path: DataPath) -> Term:
        def child(state: State, name: str) -> list[Branch]:
            return self.document(state, (*path, name))

        return Term("lazy", (), LazyCollection("object", lambda state: self._children(state, path), child))

    def _children(self, state: State, path: DataPath) -> list[Pick]:
        place = self._places[path]
        names = [name for name in place.children if not self._is_function((*path, name))]
        names += [name for data in place.data if isinstance(data, dict) for name in data]
        names += [target[len(path)] for target, _ in state.scope.overrides if _is_below(target, path)]
        return [
            (found, const(name), value)
            for name in dict.fromkeys(names)
            for found, value in self.document(state, (*path, name))
        ]

    def _is_function(self, path: DataPath) -> bool:
        return any(rule["head"].get("args") for rule, _ in self._places[path].rules)

    def _members(self, state: State, place: _Place) -> list[Pick]:
        members = []
        for rule, keys in place.rules:
            head = rule["head"]
            for solved in self._walker.solve(state._replace(variables={}), rule["body"]):
                for keyed, key in self._walker.value(solved, keys[0] if keys else head["key"]):
                    values = self._walker.value(keyed, head["value"]) if keys else [(keyed, key)]
                    members += [(found.back_in(state), key, value) for found, value in values]
        return members

    def _pieces(self, state: State, place: _Place) -> list[Pick]:
        pieces = []
        for rule, keys in place.rules:
            heads = [*keys, *(rule["head"][part] for part in ("key", "value") if part in rule["head"])]
            for solved in self._walker.solve(state._replace(variables={}), rule["body"]):
                values = self._walker.value(solved, {"type": "array", "value": heads})
                pieces += [(found.back_in(state), ANYTHING, value) for found, value in values]
        return pieces

    def _outcomes(self, state: State, path: DataPath, arguments: list[Term]) -> list[Branch]:
        """The values that a complete rule or a function can have, each with its own body's state."""
        start = state.nested()._replace(variables={})
        rules = self._rules(path)
        outcomes = [
            one for rule in rules if not rule.get("default") for one in self._chain(start, rule, arguments)
        ]
        for rule in rules:
            if rule.get("default"):
                for rest in access.otherwise(start, outcomes):
                    outcomes = outcomes + self._walker.value(rest, rule["head"]["value"])
        return outcomes

    def _chain(self, start: State, rule: Node, arguments: list[Term]) -> list[Branch]:
        """One definition with its `else` branches."""
        states = [start]
        for parameter, argument in zip(rule["head"].get("args") or (), arguments, strict=True):
            states = [new for one in states for new in self._walker.match(one, parameter, argument)]
        return [outcome for state in states for outcome in self._branches(state, rule, [])]

    def _branches(self, state: State, branch: Node, earlier: list[Branch]) -> list[Branch]:
        """Among branches in a row that all give true, order does not matter: it is enough that one holds.

        `earlier` are those of the present row.
        """
        found = [
            outcome
            for solved in self._walker.solve(state.nested(), branch["body"])
            for outcome in self._walker.value(solved, branch["head"].get("value", _TRUE))
        ]
        outcomes = [(state.given(*one.conditions).reading(one.accesses), value) for one, value in found]
        if "else" not in branch:
            return outcomes
        if _gives_true(branch) and _gives_true(branch["else"]):
            return outcomes + self._branches(state, branch["else"], earlier + found)
        remaining = access.otherwise(state, earlier + found)
        return outcomes + [one for rest in remaining for one in self._branches(rest, branch["else"], [])]
