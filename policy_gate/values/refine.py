"""What is known about an unknown: that it is not null, how it starts, how large it is."""

import unicodedata

from policy_gate.values.marks import Cause
from policy_gate.values.numbers import INFINITY
from policy_gate.values.sets import has_known_length
from policy_gate.values.text import nfc
from policy_gate.values.types import (
    COLLECTION_TYPES,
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
from policy_gate.values.value import ListValue, MapValue, Number, Presence, SetValue, Unknown, Value, is_null

_PREFIX_BYTES = 128
_DELIMITERS = frozenset("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'")


def is_never_null(value: Value) -> bool:
    """Of a value with no outer marks."""
    return value.not_null if type(value) is Unknown else not is_null(value)


def number_bounds(value: Number | Unknown) -> tuple[Number, Number]:
    if not isinstance(value, Unknown):
        return value, value
    return -INFINITY if value.least is None else value.least, INFINITY if value.most is None else value.most


def length_bounds(value: Value) -> tuple[Number, Number]:
    """The fewest and most items that a collection or structure, known or not, can have."""
    if type(value) is Unknown:
        if isinstance(value.type, TupleType | ObjectType):
            length = len(inner_types(value.type))
            return length, length
        return value.least or 0, INFINITY if value.most is None else value.most
    if type(value) is SetValue and not has_known_length(value):
        return 1, len(value)
    return (len(value), len(value)) if isinstance(value, tuple | dict) else (0, INFINITY)


def bounded(
    causes: frozenset[Cause],
    of_type: Type,
    not_null: bool,
    least: Number,
    most: Number,
    *,
    presence: Presence = Presence.MAYBE_NULL,
) -> Value:
    """An unknown number within bounds, or collection with such a length. Tight bounds make it known."""
    if of_type is not NUMBER and not isinstance(of_type, COLLECTION_TYPES):
        return Unknown(causes, of_type, not_null, presence=presence)
    if not_null and least == most:
        if of_type is NUMBER:
            return least
        if isinstance(of_type, ListType):
            return ListValue([Unknown(causes, of_type.element)] * int(least), of_type.element)
        if isinstance(of_type, SetType) and least < 2:
            return SetValue([Unknown(causes, of_type.element)] * int(least), of_type.element)
        if isinstance(of_type, MapType) and not least:
            return MapValue({}, of_type.element)
    lower = None if least == (-INFINITY if of_type is NUMBER else 0) else least
    upper = None if most == INFINITY else most
    return Unknown(causes, of_type, not_null, least=lower, most=upper, presence=presence)


def unknown_string(causes: frozenset[Cause], start: str, *, is_set: bool) -> Unknown:
    """An unknown string that begins with `start`, less a last character that the rest could combine with."""
    prefix = nfc(start[:_PREFIX_BYTES].encode()[:_PREFIX_BYTES].decode(errors="ignore"))
    if prefix[-1:] not in _DELIMITERS:
        end = len(prefix) - 1
        while end > 0 and unicodedata.category(prefix[end]).startswith("M"):
            end -= 1
        prefix = prefix[: max(end, 0)]
    return Unknown(causes, STRING, True, prefix, presence=Presence.SET if is_set else Presence.NOT_NULL)
