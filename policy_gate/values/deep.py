"""Questions about the whole of a value, however nested."""

from fractions import Fraction
from typing import Any, NamedTuple

from policy_gate.limits import active_limits, check_deadline
from policy_gate.values.marks import NO_MARKS, Cause, Mark, Marks
from policy_gate.values.types import (
    ANY,
    BOOL,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    inner_types,
)
from policy_gate.values.value import (
    ListValue,
    MapValue,
    Marked,
    OpenObject,
    SetValue,
    TypedNull,
    Unknown,
    Value,
    with_marks,
)

PLAIN_TYPES: dict[type, Type] = {str: STRING, int: NUMBER, Fraction: NUMBER, bool: BOOL, type(None): ANY}
_SHORT_TEXT = 200  # the limit on items bounds such strings well enough


class Survey(NamedTuple):
    causes: frozenset[Cause]  # empty if the value is wholly known
    marks: Marks


_NOTHING = Survey(frozenset(), NO_MARKS)


def survey(value: Value) -> Survey:
    """Collect causes and marks, and refuse a value too large or deep to walk.

    Shared parts count each time that they occur, so any later walk of the value is bounded as well.
    """
    if type(value) in PLAIN_TYPES:
        return _NOTHING
    check_deadline()
    limits = active_limits()
    causes: set[Cause] = set()
    marks: set[Mark] = set()
    level: list[Any] = [value]
    room, text = limits.collection_items, 0
    for _ in range(limits.nesting + 1):
        below: list[Any] = []
        for item in level:
            if type(item) is str:
                text += len(item)
            elif type(item) not in PLAIN_TYPES:
                below += _parts(item, causes, marks)
                if len(below) > room:
                    raise limits.exceeded("collection_items", "The number of items in a value")
        if not below:
            limits.check("unpacked_bytes", text, "The text in a value")
            return Survey(frozenset(causes), frozenset(marks)) if causes or marks else _NOTHING
        room -= len(below)
        level = below
    raise limits.exceeded("nesting", "The depth of a value")


def _parts(item: Any, causes: set[Cause], marks: set[Mark]) -> Any:
    """What lies one level down. Where there are no items, that is the type, which can grow just as well."""
    if type(item) is Marked:
        marks |= item.marks
        item = item.value
    kind = type(item)
    if kind is dict:
        return item.values()
    if kind is tuple:
        return item
    if kind is ListValue or kind is SetValue:
        return item or inner_types(item.element_type)
    if kind is MapValue:
        return item.values() or inner_types(item.element_type)
    if kind is OpenObject:
        causes |= item.causes
        return item.values()
    if kind is Unknown:
        causes |= item.causes
    if kind is Unknown or kind is TypedNull:
        return inner_types(item.type)
    return () if kind in PLAIN_TYPES else inner_types(item)


class Tally:
    """Stops a loop whose results outgrow the limits. Shared parts take no more memory, so they count once."""

    __slots__ = ("_items", "_limits", "_seen", "_text")

    def __init__(self) -> None:
        self._limits = active_limits()
        self._seen: set[int] = set()
        self._items = self._text = 0

    def kept(self, value: Value) -> Value:
        """Count a value, which the caller must keep alive for as long as the tally."""
        pending = [value]
        for item in pending:
            if type(item) is str:
                if len(item) > _SHORT_TEXT and self._is_new(item):
                    self._text += len(item)
            elif type(item) is Marked:
                pending.append(item.value)
            elif isinstance(item, tuple | dict) and type(item) is not OpenObject and self._is_new(item):
                pending += item if isinstance(item, tuple) else (*item.values(), *_long_names(item))
        self._items += len(pending)
        if self._items > self._limits.collection_items:
            raise self._limits.exceeded("collection_items", "The number of items in a value")
        if self._text > self._limits.unpacked_bytes:
            raise self._limits.exceeded("unpacked_bytes", "The text in a value")
        return value

    def _is_new(self, item: Value) -> bool:
        count = len(self._seen)
        self._seen.add(id(item))
        return len(self._seen) > count


def _long_names(attributes: dict[str, Value]) -> list[str]:
    return [name for name in attributes if len(name) > _SHORT_TEXT]


def causes_in(value: Value) -> frozenset[Cause]:
    """Why any part of a value is unknown. An `OpenObject` is never wholly known."""
    return survey(value).causes


def unmark_deep(value: Value) -> tuple[Value, Marks]:
    marks = survey(value).marks
    return (_unmarked(value) if marks else value), marks


def _unmarked(value: Value) -> Value:
    if type(value) is Marked:
        value = value.value
    if isinstance(value, tuple):
        items = map(_unmarked, value)
        return (
            type(value)(items, value.element_type)
            if isinstance(value, ListValue | SetValue)
            else tuple(items)
        )
    if not isinstance(value, dict):
        return value
    attributes = {name: _unmarked(item) for name, item in value.items()}
    if type(value) is OpenObject:
        return OpenObject(attributes, value.absent, value.causes)
    return MapValue(attributes, value.element_type) if type(value) is MapValue else attributes


def unknown_from(*values: Value, of_type: Type = ANY, not_null: bool = False) -> Value:
    """An unknown with the causes and marks of everything in these values."""
    causes, marks = survey(values)
    return with_marks(Unknown(causes, of_type, not_null), marks)


def type_of(value: Value) -> Type:
    """The type of a value. That of an `OpenObject` is ANY, since we cannot list its attributes."""
    if type(value) is Marked:
        value = value.value
    if type(value) is tuple or type(value) is dict:
        survey(value)
    return surveyed_type(value)


def surveyed_type(value: Any) -> Type:
    """`type_of`, for a value that `survey` has passed, or a part of one."""
    kind = type(value)
    plain = PLAIN_TYPES.get(kind)
    if plain is not None:
        return plain
    if kind is dict:
        return ObjectType({name: surveyed_type(item) for name, item in value.items()})
    if kind is tuple:
        return TupleType(tuple(map(surveyed_type, value)))
    if kind is Marked:
        return surveyed_type(value.value)
    if kind is ListValue:
        return ListType(value.element_type)
    if kind is SetValue:
        return SetType(value.element_type)
    if kind is MapValue:
        return MapType(value.element_type)
    declared: Type = ANY if kind is OpenObject else value.type
    return declared
