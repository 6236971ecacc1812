"""Expressions together with what their names meant, evaluated again on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from policy_gate.errors import GateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Call, Expression, For, GetAttribute, Index, Literal, Splat, SplatItem
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import ValueOrigin
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.explain.routes import EVERY, KEY, Positions, Route, Turn, plain
from policy_gate.terraform.problems import failed
from policy_gate.values.access import entries
from policy_gate.values.value import OpenObject, SetValue, Value, unmark, with_marks

FAILED = failed("the expression")


def is_in_splat(node: Expression) -> bool:
    """Then it cannot be evaluated alone."""
    while isinstance(node, GetAttribute | Index | Splat):
        node = node.target
    return type(node) is SplatItem


@dataclass(eq=False, slots=True)
class Frame:
    """A scope, and where each of its bindings came from."""

    scope: Scope
    bindings: Mapping[str, "Part | Iteration"]

    def child(self, scope: Scope, bindings: Mapping[str, "Part | Iteration"]) -> "Frame":
        return Frame(scope, {**self.bindings, **bindings})


class Part(NamedTuple):
    """Some part of an expression's value."""

    expression: Expression
    frame: Frame
    route: Route = ()

    def at(self, *turns: Turn) -> "Part":
        return Part(self.expression, self.frame, (*self.route, *turns))


class Iteration(NamedTuple):
    """`each`, `count`, or a dynamic block's iterator: one item of a collection."""

    collection: Part
    key: Value  # None if it is not known


@dataclass(eq=False, slots=True)
class Definition:
    """What a step of a trace names: a local, a variable's value, an output, another block's argument."""

    what: str
    span: Span | None
    value: Value
    part: Part | None = None  # None where the trace ends
    origin: ValueOrigin = "template"  # of its literals, or of itself if it has no expression
    secret: bool = False
    by_name: bool = False  # nothing but its name makes it a secret
    only_counts: bool = False  # it says which instances there are, and is no part of their values
    also_from: Callable[[], list["Hop"]] | None = None  # what else an unknown may come from
    fallback: "Definition | None" = None  # the default that applies where this is not given
    made_as: Callable[[Route], ValueOrigin] | None = None  # of another stack's output, its origin there
    taken: Route = ()  # the part of an unknown that it stands for, where `what` leaves some of that out


class Hop(NamedTuple):
    definition: Definition
    route: Route


class Outside(ABC):
    """The context of expressions in a file of another program, which passes their values to the stack."""

    snapshot: Snapshot  # what its file functions read

    @abstractmethod
    def named(self, name: str, route: Route) -> Iterable[Hop]:
        """The definitions that a reference leads to."""

    def may_lack(self, name: str) -> bool:
        """Whether the variable may turn out not to be passed at all."""
        return False

    def returned(self, call: Call, frame: Frame, route: Route, replay: "Replay") -> list[Hop] | None:
        """The same for a call of one of the program's own functions. None for any other."""
        return None


class Interpolated(NamedTuple):
    parts: list[Part]
    is_whole: bool  # nothing else is in the literal


class GeneratingFile(SourceFile):
    """Such a program's file, as the place of code that it generates."""

    def __init__(self, file: SourceFile) -> None:
        super().__init__(file.path, file.text)
        self.interpolated: dict[Literal, Interpolated] = {}  # what it put into each literal of that code


class Replay:
    def __init__(self) -> None:
        self.positions = Positions()
        self._values: dict[tuple[Expression, Frame], Value] = {}
        self.risky: set[tuple[Expression, Frame]] = set()  # those evaluated so far that may yet fail
        self._loops: dict[tuple[For, Frame], dict[Turn, list[Frame]]] = {}

    def value(self, expression: Expression, frame: Frame) -> Value:
        """`FAILED` if it raises."""
        if type(expression) is Literal:
            return expression.value
        if is_in_splat(expression):
            return FAILED
        key = (expression, frame)
        if key not in self._values:
            scope = frame.scope._replace(risks=set())
            try:
                self._values[key] = evaluate(expression, scope)
                self.risky.update([key] if scope.risks else ())
            except GateError:
                self._values[key] = FAILED
        return self._values[key]

    def item_route(self, collection: Value, key: Value, *, of_key: bool) -> Route:
        """The way from a collection to what a loop over it sees as one key or value."""
        collection, key = plain(collection), plain(key)
        if type(collection) is SetValue:
            position = self.positions.find(collection, key)
            return (EVERY if position is None else position,)
        turn: Turn = key if type(key) is str or type(key) is int else EVERY
        return (turn, KEY) if of_key else (turn,)

    def iterations(self, loop: For, frame: Frame) -> dict[Turn, list[Frame]]:
        """The frames that made each item of a `for` expression. Under `EVERY`, those that may make any."""
        if (loop, frame) not in self._loops:
            self._loops[loop, frame] = self._iterate(loop, frame)
        return self._loops[loop, frame]

    def _iterate(self, loop: For, frame: Frame) -> dict[Turn, list[Frame]]:
        collection, marks = unmark(self.value(loop.collection, frame))
        if not isinstance(collection, tuple | dict) or type(collection) is OpenObject:
            return {EVERY: [self._iteration(loop, frame, FAILED, FAILED, FAILED)]}
        made: dict[Turn, list[Frame]] = {}
        for key, item in entries(collection):
            inner = self._iteration(loop, frame, collection, key, with_marks(item, marks))
            kept = plain(self.value(loop.condition, inner)) if loop.condition else True
            if kept is False or kept == "false":
                continue
            name = plain(self.value(loop.key, inner)) if loop.key else len(made)
            turn: Turn = EVERY
            if kept in (True, "true") and (type(name) is str or type(name) is int):
                turn = str(name) if loop.key else name
            made.setdefault(turn, []).append(inner)
        return made

    def _iteration(self, loop: For, frame: Frame, collection: Value, key: Value, item: Value) -> Frame:
        values = {loop.value_name: item}
        routes = {loop.value_name: self.item_route(collection, key, of_key=False)}
        if loop.key_name:
            values[loop.key_name] = key
            routes[loop.key_name] = self.item_route(collection, key, of_key=True)
        parts = {name: Part(loop.collection, frame, route) for name, route in routes.items()}
        return frame.child(frame.scope.child(values), parts)
