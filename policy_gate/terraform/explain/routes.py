"""Paths into values, and how they change when a conversion or function moves items about."""

from collections.abc import Hashable
from enum import Enum
from fractions import Fraction
from typing import TypeAlias

from policy_gate.terraform.literals import as_hcl
from policy_gate.values.marks import EPHEMERAL, SENSITIVE
from policy_gate.values.value import OpenObject, SetValue, Unknown, Value, is_null, unmark, with_marks


class Wildcard(Enum):
    EVERY = "every item"
    KEY = "the key of the item before, not its value"


EVERY, KEY = Wildcard.EVERY, Wildcard.KEY

Turn: TypeAlias = str | int | Wildcard
Route: TypeAlias = tuple[Turn, ...]  # the items of a set go by their position

_MOST_COMPARED = 200
_HIDING = frozenset({SENSITIVE, EPHEMERAL})


def plain(value: Value) -> Value:
    return unmark(value)[0]


def is_hidden(value: Value) -> bool:
    return not _HIDING.isdisjoint(unmark(value)[1])


def turn_for(key: Value) -> Turn:
    key = plain(key)
    return key if type(key) is str or type(key) is int else EVERY


def fitted(collection: Value, turn: Turn) -> Turn:
    """`list["0"]` and `map[0]` are both valid."""
    if isinstance(collection, dict) and type(turn) is int:
        return str(turn)
    if isinstance(collection, tuple) and type(turn) is str and turn.isascii() and turn.isdigit():
        return int(turn[:18])
    return turn


def item_of(collection: Value, turn: Turn) -> Value:
    """None if it is not there. A part of an unknown is that unknown."""
    collection, marks = unmark(collection)
    turn = fitted(collection, turn)
    item: Value = collection if type(collection) is Unknown else None
    if isinstance(collection, dict) and isinstance(turn, str):
        is_absent = type(collection) is OpenObject and turn not in collection
        item = (
            collection.absent(turn) if type(collection) is OpenObject and is_absent else collection.get(turn)
        )
    elif isinstance(collection, tuple) and isinstance(turn, int) and 0 <= turn < len(collection):
        item = collection[turn]
    return with_marks(item, marks & _HIDING)


def value_at(value: Value, route: Route) -> Value:
    for position, turn in enumerate(route):
        if route[position + 1 :] == (KEY,) and not isinstance(turn, Wildcard):
            return with_marks(turn, unmark(value)[1])
        value = item_of(value, turn)
    return value


def _likeness(value: Value) -> Hashable:
    """Equal for a value before and after a type conversion."""
    value = plain(value)
    if isinstance(value, dict):
        return frozenset((name, _likeness(item)) for name, item in value.items() if not is_null(item))
    if isinstance(value, tuple):
        return ("items", frozenset(map(_likeness, value)))
    if isinstance(value, bool | int | Fraction):
        return as_hcl(value)
    return value.causes if type(value) is Unknown else value if type(value) is str else None


class Positions:
    """Finds an item in a collection. Each collection is indexed once, however many findings ask."""

    def __init__(self) -> None:
        self._indexes: dict[int, tuple[Value, dict[Hashable, str | int]]] = {}

    def find(self, collection: Value, item: Value) -> str | int | None:
        collection = plain(collection)
        if not isinstance(collection, tuple | dict):
            return None
        if id(collection) not in self._indexes:
            index: dict[Hashable, str | int] = {}
            for key, found in collection.items() if isinstance(collection, dict) else enumerate(collection):
                index.setdefault(_likeness(found), key)
            self._indexes[id(collection)] = (collection, index)
        index, wanted = self._indexes[id(collection)][1], _likeness(item)
        if wanted not in index and isinstance(wanted, frozenset) and len(index) <= _MOST_COMPARED:
            # Defaults may have been filled in since: take the object that has most in common.
            parts = [found for found in index if isinstance(found, frozenset) and found <= wanted]
            wanted = max(parts, key=len, default=wanted)
        return index.get(wanted)

    def before_conversion(self, converted: Value, written: Value, route: Route) -> Route:
        for depth, turn in enumerate(route):
            item = item_of(converted, turn)
            if type(plain(converted)) is SetValue and isinstance(turn, int):
                position = self.find(written, item)
                turn = EVERY if position is None else position
                route = (*route[:depth], turn, *route[depth + 1 :])
            converted, written = item, item_of(written, turn)
        return route
