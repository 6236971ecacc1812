"""What the walker knows at one point of one way through a rule."""

from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from policy_gate.rego.reads.terms import ALWAYS, INPUT, NEVER, Term, any_of, const


class UnfollowableError(Exception):
    """The walker cannot follow the rule, so the rule counts as reading everything."""


class Depth(IntEnum):
    """How much of the value at a path matters."""

    PRESENT = 0  # only that there is one
    SHALLOW = 1  # its type, and its value if it is not a collection
    SET = 2  # whether the library calls it set
    MESSAGE = 3  # all of it, but only for the wording of a finding
    FULL = 4


class Access(NamedTuple):
    keys: tuple[Term, ...]
    depth: Depth
    guards: tuple[Term, ...] = ()  # the bodies around it, outermost first: it matters only if all can hold
    counted: bool = False  # under a negation or an aggregate
    enumerates: bool = False  # it asks whether the last key is there, rather than using one found earlier


class StepBudget:
    """Bounds the work on one rule."""

    def __init__(self) -> None:
        self.steps = 0
        self.widest_table = 0  # a larger constant is not walked entry by entry

    def spend(self, steps: int = 1) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise UnfollowableError


class RuleScope(NamedTuple):
    budget: StepBudget
    input: Term = INPUT
    overrides: tuple[tuple[tuple[str, ...], Term], ...] = ()  # from `with data... as`
    parameters: Term = const({})  # those that are taken for constants


class State(NamedTuple):
    scope: RuleScope
    variables: Mapping[str, Term]
    conditions: tuple[Term, ...] = ()
    accesses: tuple[Access, ...] = ()
    counting: bool = False  # each solution adds an item to an array, so duplicates matter

    def assume(self, condition: Term) -> "list[State]":
        if condition is NEVER:
            return []
        return [self if condition is ALWAYS else self.given(condition)]

    def given(self, *conditions: Term) -> "State":
        return self._replace(conditions=self.conditions + conditions)

    def reading(self, accesses: Iterable[Access]) -> "State":
        added = tuple(accesses)
        self.scope.budget.spend(len(added) // 8)
        return self._replace(accesses=self.accesses + added) if added else self

    def binding(self, name: str, term: Term) -> "State":
        return self._replace(variables={**self.variables, name: term})

    def nested(self) -> "State":
        """The start of an inner body, whose conditions and accesses are kept apart."""
        return State(self.scope, self.variables, counting=self.counting)

    def back_in(self, outer: "State") -> "State":
        return self._replace(scope=outer.scope, variables=outer.variables)

    def condition(self) -> Term:
        return Term("all", self.conditions)


Branch: TypeAlias = tuple[State, Term]  # one way to evaluate a term, and the value that it gives
Pick: TypeAlias = tuple[State, Term, Term]  # one way to pick from a collection, with the key and the value


class LazyCollection(NamedTuple):
    kind: str  # array, set or object
    entries: Callable[[State], list[Pick]]
    child: Callable[[State, str], list[Branch]] | None = None  # a short cut to one key


def lazy(kind: str, entries: Callable[[State], list[Pick]]) -> Term:
    return Term("lazy", (), LazyCollection(kind, entries))


def any_holds(states: Iterable[State]) -> Term:
    return any_of(state.condition() for state in states)


def guarded(states: Iterable[State], *, counted: bool = False) -> list[Access]:
    """The accesses of finished inner bodies, each under its own body's conditions."""
    accesses = []
    for state in states:
        guard = (state.condition(),) if state.conditions else ()
        accesses += [
            Access(keys, depth, guard + guards, counted or was_counted, enumerates)
            for keys, depth, guards, was_counted, enumerates in state.accesses
        ]
    return accesses
