"""Markers for values that are not wholly known, and what can still be said of them.

They stand in the input that the guards are evaluated on, and are never sent to OPA.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeAlias

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.reads.builtins import COLLECTIONS, ORDERINGS, entries, order

Truth: TypeAlias = bool | None  # None if it depends on an unknown

NEVER_ASSIGNED = frozenset("*?\"'\\ \t\r\n")  # no ID or address that a cloud assigns has one of these


@dataclass(frozen=True, slots=True, eq=False)
class Vague:
    defined: bool = False  # there is a value, though it may be null or false
    is_set: bool = False  # and it is neither null nor empty
    known_part: Json = None  # of an object that has further attributes


@dataclass(frozen=True, slots=True, eq=False)
class Between(Vague):
    """A number."""

    low: float = 0
    high: float = math.inf


@dataclass(frozen=True, slots=True, eq=False)
class Bag(Vague):
    """A collection of which only the size is known."""

    size: Json = 0


@dataclass(frozen=True, slots=True, eq=False)
class Within(Vague):
    """The dotted name of an attribute, or of anything within it."""

    name: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Wording(Vague):
    """A string made of these pieces, with anything between them."""

    pieces: tuple[str, ...] = ()
    assigned: frozenset[int] = frozenset()  # the pieces after which an ID stands, and not just anything
    decoded: "Wording | None" = None  # if the whole is in base64


@dataclass(frozen=True, slots=True, eq=False)
class Members(Vague):
    """An array that holds these items, and any others, in any order."""

    items: tuple[Json, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Blocks(Vague):
    """A list that is known, but in which the rule looks for a block's arguments."""

    items: Json = None


@dataclass(frozen=True, slots=True, eq=False)
class KeyOf(Vague):
    """The index of one of the items of `Members`."""

    item: Json = None


@dataclass(frozen=True, slots=True, eq=False)
class Perhaps(Vague):
    """An entry that its collection may hold any number of times, or not at all."""

    entry: Json = None


UNDEFINED = Vague()
UNKNOWN = Vague()
SOMETHING = Vague(defined=True)


def is_known(value: Json) -> bool:
    if isinstance(value, COLLECTIONS):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Vague)


def is_surely_there(value: Json) -> bool:
    """A collection of nothing but `Perhaps` entries is not: with no instance, a type is absent."""
    if isinstance(value, Vague):
        return value.defined
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not items or not all(isinstance(item, Perhaps) for item in items)


def size_of(collection: Json) -> Json:
    items = [item for _, item in entries(collection)]
    sure = sum(map(is_surely_there, items))
    return sure if sure == len(items) else Between(defined=True, low=sure)


def has_value(value: Json) -> Truth:
    """What the library's `is_set` says."""
    if isinstance(value, Vague):
        return False if value is UNDEFINED else value.is_set or None
    if isinstance(value, dict) and value:
        return any(not isinstance(item, Vague) or item.is_set for item in value.values()) or None
    return value is not None and value not in ("", [], {})


def compare(name: str, left: Json, right: Json) -> Truth:
    """One of Rego's comparisons, where at least one side is not wholly known."""
    if name == "neq":
        equal = compare("equal", left, right)
        return None if equal is None else not equal
    if all(isinstance(side, Between) or type(side) in (int, float) for side in (left, right)):
        return _compare_numbers(name, _bounds(left), _bounds(right))
    if name != "equal":
        return None
    return False if _differs(left, right) or _differs(right, left) else None


def _bounds(number: Json) -> tuple[float, float]:
    return (number.low, number.high) if isinstance(number, Between) else (number, number)


def _compare_numbers(name: str, left: tuple[float, float], right: tuple[float, float]) -> Truth:
    if name == "equal":
        return False if left[1] < right[0] or right[1] < left[0] else None
    extremes = {ORDERINGS[name](left[0], right[1]), ORDERINGS[name](left[1], right[0])}
    return extremes.pop() if len(extremes) == 1 else None


def _differs(value: Json, other: Json) -> bool:
    if isinstance(other, Vague):
        return False
    if isinstance(value, Within):
        return not isinstance(other, str) or not f"{other}.".startswith(value.name and f"{value.name}.")
    if isinstance(value, Wording):
        return not isinstance(other, str) or not _may_spell(value, other)
    if isinstance(value, Bag):
        return not isinstance(other, COLLECTIONS) or (not other and _bounds(value.size)[0] > 0)
    if isinstance(value, COLLECTIONS) and is_surely_there(value):
        return type(value) is not type(other) or (not other and _bounds(size_of(value))[0] > 0)
    return False


def _may_spell(wording: Wording, text: str) -> bool:
    if not (text.startswith(wording.pieces[0]) and text.endswith(wording.pieces[-1])):
        return False
    # Only the characters that no ID has are compared, so a long text costs no more than one pass.
    are_ids = len(wording.assigned) == len(wording.pieces) - 1
    barred, known = ([c for c in each if c in NEVER_ASSIGNED] for each in (text, "".join(wording.pieces)))
    shortest = sum(map(len, wording.pieces)) + len(wording.assigned)
    return len(text) >= shortest and (barred == known or not are_ids)


def are_equal(left: Json, right: Json) -> Truth:
    return (
        order(left) == order(right) if is_known(left) and is_known(right) else compare("equal", left, right)
    )


class Overlay:
    """A document with some values replaced. It copies only what it changes."""

    def __init__(self, document: dict[str, Json]) -> None:
        self.document = dict(document)
        self._own: dict[int, Json] = {id(self.document): self.document}  # holding them keeps their ids unique

    def get(self, path: AttributePath) -> Json:
        """None where the path leads nowhere."""
        value: Json = self.document
        for key in path:
            value = _child(value, key)
        return value

    def put(self, path: AttributePath, value: Json) -> None:
        parent: Json = self.document
        for key, following in pairwise(path):
            child = _child(parent, key)
            if child is None:
                child = [] if isinstance(following, int) else {}
            elif not isinstance(child, dict | list):
                return
            elif id(child) not in self._own:
                child = child.copy()
            self._own[id(child)] = child
            _assign(parent, key, child)
            parent = child
        _assign(parent, path[-1], value)


def _child(parent: Json, key: str | int) -> Json:
    if isinstance(parent, list):
        return parent[key] if isinstance(key, int) and key < len(parent) else None
    return parent.get(key) if isinstance(parent, dict) else None


def _assign(parent: Json, key: str | int, value: Json) -> None:
    if isinstance(parent, list) and isinstance(key, int):
        parent += [Perhaps(entry=UNKNOWN)] * (key + 1 - len(parent))
    parent[key] = value
