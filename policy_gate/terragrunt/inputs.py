"""The `inputs` of a file and of those that it includes: which of them a variable gets, and from what line."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.syntax import Call
from policy_gate.terraform.explain.routes import Route, Wildcard, plain, value_at
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terragrunt.written import Written
from policy_gate.values.deep import survey, unknown_from
from policy_gate.values.types import BOOL, NUMBER, STRING
from policy_gate.values.value import OpenObject, Unknown, Value, is_null, unmark, with_marks


class Layer(NamedTuple):
    written: Written
    is_deep: bool  # what later layers give is merged into it, and does not replace it


class Inputs:
    def __init__(self, layers: Sequence[Layer]) -> None:
        """The last layer wins."""
        self._layers = [(_pieces(written), is_deep) for written, is_deep in layers]
        self._givers: dict[str, list[Written]] = {}

    @cached_property
    def names(self) -> list[str]:
        """Those that are known to be given."""
        objects = (plain(piece.value) for pieces, _ in self._layers for piece in pieces)
        return list({name: None for each in objects if isinstance(each, dict) for name in each})

    def whole(self) -> Value:
        pieces = [piece.value for pieces, _ in self._layers for piece in pieces]
        if unknown := [piece for piece in pieces if _is_open(piece)]:
            return unknown_from(*unknown)
        return {name: self.value(name) for name in self.names}

    def givers(self, name: str) -> list[Written]:
        """What makes up the value of an input, the strongest last. Empty if it is not given."""
        if name not in self._givers:
            found: list[Written] = []
            for pieces, is_deep in reversed(self._layers):
                piece = next((each for each in reversed(pieces) if _may_hold(each.value, name)), None)
                if piece and (is_deep or not found):
                    found.insert(0, piece.item(name, f"inputs.{name}"))
            self._givers[name] = found
        return self._givers[name]

    def may_lack(self, name: str) -> bool:
        return name not in self.names

    def value(self, name: str) -> Value:
        values = [giver.value for giver in reversed(self.givers(name))]
        return reduce(lambda upper, lower: deep_merged(lower, upper), values)

    def hops(self, name: str, route: Route) -> list[Hop]:
        return [*self._merged_hops(name, route), *(each.hop(route) for each in self._fallbacks(name))]

    def _fallbacks(self, name: str) -> Iterator[Written]:
        """What the input is, if the unknown object that is merged over it turns out to lack it."""
        holders = [piece for pieces, _ in self._layers for piece in pieces if _may_hold(piece.value, name)]
        while len(holders) > 1 and _is_open(holders.pop().value):
            yield holders[-1].item(name, f"inputs.{name}")

    def _merged_hops(self, name: str, route: Route) -> list[Hop]:
        """Follows a route into merged objects and joined lists, to the layers that its end comes from."""
        found: list[tuple[Written, Route]] = [(giver, ()) for giver in self.givers(name)]
        for depth, turn in enumerate(route):
            found = _merging(found)
            if len(found) < 2 or isinstance(turn, Wildcard):
                return [giver.hop((*done, *route[depth:])) for giver, done in reversed(found)]
            found = list(_holding(found, turn))
        return [giver.hop(done) for giver, done in reversed(_merging(found))]


def deep_merged(lower: Value, upper: Value) -> Value:
    """Objects are merged by key, and lists are joined. Anything else is replaced."""
    if not _merges(lower, upper):
        return upper
    (low, low_marks), (high, high_marks) = unmark(lower), unmark(upper)
    if _is_open(low) or _is_open(high):
        return unknown_from(lower, upper)
    merged: Value = high
    if isinstance(low, dict) and isinstance(high, dict):
        both = {name: deep_merged(low[name], item) for name, item in high.items() if name in low}
        merged = {**low, **high, **both}
    elif isinstance(low, tuple) and isinstance(high, tuple):
        merged = (*low, *high)
    return with_marks(merged, low_marks | high_marks)


def _merges(lower: Value, upper: Value) -> bool:
    low, high = plain(lower), plain(upper)
    return any(
        all(isinstance(each, kind) or _is_open(each) for each in (low, high)) for kind in (dict, tuple)
    )


def _is_open(value: Value) -> bool:
    """Whether it may be a collection with items that we do not know of."""
    value = plain(value)
    if type(value) is Unknown:
        return value.type not in (STRING, NUMBER, BOOL)
    return type(value) is OpenObject


def _may_hold(inputs: Value, name: str) -> bool:
    inputs = plain(inputs)
    return _is_open(inputs) or (isinstance(inputs, dict) and name in inputs)


def _pieces(written: Written) -> list[Written]:
    """In `merge(unknown, {a = 1})`, which is unknown as a whole, `a` is known all the same."""
    value, call = plain(written.value), written.expression
    if not (isinstance(value, dict) or _is_open(value) or is_null(value)):
        raise TemplateError("inputs must be an object", written.span)
    survey(value)  # which bounds the merges
    if type(call) is not Call or call.name != "merge" or call.expand_last:
        return [written]
    arguments = (Written(written.what, each.span, each, written.frame) for each in call.arguments)
    return [piece for argument in arguments for piece in _pieces(argument)]


def _merging(found: list[tuple[Written, Route]]) -> list[tuple[Written, Route]]:
    """Those that the last one does not replace."""
    values = [value_at(giver.value, done) for giver, done in found]
    lower = zip(found[:-1], values, strict=False)
    may_lack = any(done and _is_open(value_at(giver.value, done[:-1])) for giver, done in found[-1:])
    return [each for each, value in lower if may_lack or _merges(value, values[-1])] + found[-1:]


def _holding(found: list[tuple[Written, Route]], turn: str | int) -> Iterator[tuple[Written, Route]]:
    before = 0  # the items of the lists so far
    for giver, done in found:
        value = plain(value_at(giver.value, done))
        if isinstance(value, tuple) and isinstance(turn, int):
            if 0 <= turn - before < len(value):
                yield giver, (*done, turn - before)
            before += len(value)
        elif _may_hold(value, str(turn)):
            yield giver, (*done, turn)
