"""Sets: which items are the same, and the order in which Terraform lists them."""

from collections.abc import Hashable, Iterable
from decimal import Context, Decimal
from typing import Any

from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.numbers import format_number, is_infinite
from policy_gate.values.types import Type
from policy_gate.values.value import (
    MapValue,
    Number,
    OpenObject,
    SetValue,
    Unknown,
    Value,
    is_null,
    with_marks,
)

_ESCAPES = dict(zip('\a\b\f\n\r\t\v"\\', (f"\\{letter}" for letter in 'abfnrtv"\\'), strict=True))


def make_set(items: Iterable[Value], element_type: Type) -> Value:
    """A set of items that already have the element type. Their marks move to the set itself.

    Items that are not wholly known are all kept, since they may turn out to differ.
    """
    plain: Any
    plain, marks = unmark_deep(tuple(items))
    if all(type(item) is str for item in plain):
        return with_marks(SetValue(sorted(set(plain)), element_type), marks)
    distinct = {object() if causes_in(item) else identity(item): item for item in plain}
    return with_marks(SetValue(sorted(distinct.values(), key=_order), element_type), marks)


def identity(value: Value) -> Hashable:
    """A key that is equal for equal values. They must be known, unmarked and of one type."""
    if isinstance(value, tuple):
        return tuple(map(identity, value))
    if isinstance(value, dict):
        return frozenset((name, identity(item)) for name, item in value.items())
    return None if is_null(value) else value


def has_known_length(items: SetValue) -> bool:
    """Unknown items may turn out equal to others, and so shorten the set."""
    return len(items) < 2 or not causes_in(items)


def _order(item: Value) -> tuple[int, Any]:
    if is_null(item):
        return 3, 0
    if type(item) is Unknown:
        return 2, 0
    return (1, _sort_text(item)) if isinstance(item, tuple | dict) else (0, item)


def _sort_text(value: Any) -> str:
    """Terraform orders structures by this spelling, so `[10]` comes before `[2]`."""
    kind = type(value)
    if kind is str:
        return quote(value)
    if kind is bool:
        return "T" if value else "F"
    if kind is MapValue:
        return "{" + "".join(f"{quote(name)}:{_sort_text(value[name])};" for name in sorted(value)) + "}"
    if kind is dict or kind is OpenObject:
        return "<" + "".join(f"{_sort_text(value[name])};" for name in sorted(value)) + ">"
    if isinstance(value, tuple):
        items = "".join(f"{_sort_text(item)};" for item in value)
        return f"<{items}>" if kind is tuple else f"[{items}]"
    if kind is Unknown:
        return "?"
    return "~" if is_null(value) else _ten_digits(value)


def _ten_digits(number: Number) -> str:
    """Go's `%.10g`."""
    if is_infinite(number) or (type(number) is int and abs(number) < 10**10):
        return format_number(number)
    rounded = Context(prec=10).divide(Decimal(number.numerator), Decimal(number.denominator)).normalize()
    if -4 <= rounded.adjusted() < 10:
        return f"{rounded:f}"
    return f"{rounded.scaleb(-rounded.adjusted()):f}e{rounded.adjusted():+03}"


def quote(text: str) -> str:
    """Go's `%q`."""
    if text.isprintable():
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return '"' + text.translate({ord(character): _escape(character) for character in set(text)}) + '"'


def _escape(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\x{code:02x}" if code < 0x80 else f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"
