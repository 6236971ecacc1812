"""Reaching into a value: attributes, indexes, and items in order."""

from collections.abc import Iterable

from policy_gate.diagnostics import TemplateError
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in, surveyed_type
from policy_gate.values.marks import SENSITIVE, SEVERAL, UNDETERMINED, WITH_TEXT, Cause, Marks, Reference
from policy_gate.values.numbers import format_number
from policy_gate.values.pieces import is_often_empty, pieces_within
from policy_gate.values.presence import presence_of_part
from policy_gate.values.types import (
    ANY,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
    describe,
)
from policy_gate.values.value import (
    ListValue,
    MapValue,
    Marked,
    OpenObject,
    Presence,
    SetValue,
    Unknown,
    Value,
    is_null,
    unmark,
    with_marks,
)


def outer_type(value: Value) -> Type:
    """The type of an unmarked value, without walking it: a tuple's or object's is left empty."""
    if type(value) is tuple:
        return TupleType(())
    return ObjectType({}) if type(value) in (dict, OpenObject) else surveyed_type(value)


def get_attribute(value: Value, name: str) -> Value:
    """`value.name`."""
    if isinstance(value, dict):
        return value[name] if name in value else _absent(value, name, secret=False)
    if type(value) is Marked:
        part = with_marks(get_attribute(value.value, name), value.marks)
        return of_one_part(part) if type(value.value) is Unknown else part
    if is_null(value):
        raise TemplateError(f'Cannot read the attribute "{name}" of null')
    found = outer_type(value)
    if type(value) is Unknown:
        if found is ANY:
            return part_of(value, ANY, name)
        if isinstance(found, MapType):
            return part_of(value, found.element)
        if isinstance(found, ObjectType):
            if name not in found.attributes:
                raise TemplateError(f'The object has no attribute "{name}"')
            if name in found.optional:
                return Unknown(value.causes, found.attributes[name])
            return part_of(value, found.attributes[name], name)
    sequence = isinstance(found, ListType | TupleType | SetType)
    raise TemplateError(
        f'Cannot read the attribute "{name}" of a {describe(found)}',
        hint=f"To read it from every item, write [*].{name}." if sequence else None,
    )


def _absent(value: dict[str, Value], name: str, *, secret: bool) -> Value:
    if type(value) is OpenObject:
        return value.absent(name)
    what = "The map has no key" if type(value) is MapValue else "The object has no attribute"
    raise TemplateError(f"{what} of that name" if secret else f'{what} "{name}"')


def index(value: Value, key: Value) -> Value:
    """`value[key]`."""
    if type(key) is str and isinstance(value, dict) and key in value:
        return value[key]
    if type(key) is int and (type(value) is tuple or type(value) is ListValue) and 0 <= key < len(value):
        return value[key]
    value, marks = unmark(value)
    key, key_marks = unmark(key)
    item = _index(value, key, secret=SENSITIVE in key_marks, secret_length=SENSITIVE in marks)
    if isinstance(outer_type(value), ObjectType):
        key_marks = references(key_marks)  # as in Terraform, a secret name does not make an attribute secret
    item = with_marks(item, marks | key_marks)
    return of_one_part(item) if type(value) is Unknown else item


def of_one_part(part: Value) -> Value:
    """What is taken out of an unknown has all of its causes and references, but stems from only some."""
    plain, marks = unmark(part)
    if type(plain) is not Unknown or (len(plain.causes) < 2 and SEVERAL not in marks):
        return part
    may_refer = bool(references(marks) - {SEVERAL, WITH_TEXT}) or bool(attribute_causes(plain))
    return with_marks(part, frozenset({UNDETERMINED})) if may_refer else part


def attribute_causes(value: Unknown) -> list[Cause]:
    """Those of its causes that are attributes of resources or data sources."""
    return [cause for cause in value.causes if cause.kind in ("computed", "data")]


def references(marks: Marks) -> Marks:
    return frozenset(mark for mark in marks if type(mark) is Reference)


def part_of(whole: Unknown, of_type: Type, attribute: str | None = None) -> Unknown:
    presence, pieces = presence_of_part(whole, of_type), pieces_within(whole, attribute)
    if pieces and attribute and is_often_empty(attribute):
        presence, pieces = min(presence, Presence.NOT_NULL), ()
    return Unknown(whole.causes, of_type, presence=presence, pieces=pieces)


def _index(value: Value, key: Value, *, secret: bool, secret_length: bool) -> Value:
    if is_null(value):
        raise TemplateError("Cannot index null")
    if is_null(key):
        raise TemplateError("Cannot use null as an index")
    found = outer_type(value)
    if found is ANY or (type(key) is Unknown and key.type is ANY):
        return _unknown_item(value, key, ANY)
    if isinstance(found, SetType):
        raise TemplateError("Cannot index a set", hint="Use a for expression, or tolist() first.")
    if not isinstance(found, ListType | TupleType | MapType | ObjectType):
        raise TemplateError(f"Cannot index a {describe(found)}")
    try:
        key = convert(key, NUMBER if isinstance(found, ListType | TupleType) else STRING)
    except TemplateError as error:
        raise TemplateError(f"Invalid index. {error.message}") from None
    if type(key) is str and isinstance(value, dict):
        return value[key] if key in value else _absent(value, key, secret=secret)
    if type(key) is not Unknown and isinstance(value, tuple):
        return value[_position(key, len(value), secret or secret_length)]
    if type(key) is not Unknown and isinstance(found, TupleType):
        position = _position(key, len(found.elements), secret or secret_length)
        return _unknown_item(value, key, found.elements[position])
    return _unknown_item(value, key, found.element if isinstance(found, ListType | MapType) else ANY)


def _unknown_item(value: Value, key: Value, of_type: Type) -> Value:
    if type(value) is Unknown and type(key) is not Unknown:
        return part_of(value, of_type)
    causes = causes_in((value, key) if type(value) is Unknown else key)
    return Marked(Unknown(causes, of_type), frozenset({UNDETERMINED}))


def _position(key: Value, length: int, secret: bool) -> int:
    if type(key) is not int:
        raise TemplateError("An index must be a whole number")
    if key < 0:
        raise TemplateError("An index cannot be negative")
    if not length:
        raise TemplateError("Cannot index an empty collection")
    if key >= length:
        figures = "" if secret else f": it is {format_number(key)}, and the length is {length}"
        raise TemplateError(f"The index is past the end{figures}")
    return key


def entries(collection: tuple[Value, ...] | dict[str, Value]) -> Iterable[tuple[Value, Value]]:
    """The keys and values that a `for` expression sees, in its order. A set's items are their own keys."""
    if isinstance(collection, dict):
        return ((name, collection[name]) for name in sorted(collection))
    return zip(collection, collection, strict=True) if type(collection) is SetValue else enumerate(collection)
