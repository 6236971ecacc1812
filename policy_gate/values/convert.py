"""Terraform's type conversions."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from policy_gate.diagnostics import TemplateError
from policy_gate.values.deep import PLAIN_TYPES, causes_in, survey, surveyed_type, type_of, unknown_from
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.numbers import format_number, parse_number
from policy_gate.values.presence import presence_as
from policy_gate.values.refine import bounded, length_bounds
from policy_gate.values.sets import has_known_length, make_set
from policy_gate.values.types import (
    ANY,
    BOOL,
    COLLECTION_TYPES,
    NUMBER,
    STRING,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    Primitive,
    SetType,
    TupleType,
    Type,
    describe,
    inner_types,
    without_optional,
)
from policy_gate.values.unify import can_convert, unify
from policy_gate.values.value import (
    ListValue,
    MapValue,
    Marked,
    OpenObject,
    SetValue,
    TypedNull,
    Unknown,
    Value,
    is_null,
    with_marks,
)

__all__ = ["convert", "describe", "null_of", "type_of", "unify"]

_TAGS, _NAMES = MapType(STRING), ListType(STRING)  # by far the most common targets that are not primitive
_BOOLS = {"true": True, "1": True, "false": False, "0": False}


class _MismatchError(Exception):
    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path: list[str | int] = []


def convert(value: Value, target: Type) -> Value:
    """The value as the target type, marks kept. The error names the place in the value, never its content."""
    if target is ANY or PLAIN_TYPES.get(type(value)) is target:
        return value
    if type(value) is dict and target == _TAGS and all(type(item) is str for item in value.values()):
        return MapValue(value, STRING)
    if type(target) is not Primitive:
        survey(value)
    if type(value) is tuple and target == _NAMES and set(map(type, value)) == {str}:
        return ListValue(value, STRING)
    try:
        return _convert(value, target)
    except _MismatchError as error:
        place = "".join(f"[{step}]" if type(step) is int else f".{step}" for step in reversed(error.path))
        raise TemplateError(f"{error.problem} at {place}" if place else error.problem) from None


def null_of(of_type: Type) -> Value:
    return None if of_type is ANY else TypedNull(without_optional(of_type))


def _convert(value: Any, target: Type) -> Value:
    kind = type(value)
    if target is ANY or PLAIN_TYPES.get(kind) is target:
        unchanged: Value = value
        return unchanged
    if kind is Marked:
        try:
            return with_marks(_convert(value.value, target), value.marks)
        except _MismatchError as error:
            if SENSITIVE in value.marks:
                error.path.clear()
            raise
    if kind is Unknown or kind is TypedNull or value is None:
        return _convert_absent(value, target)
    if isinstance(target, Primitive):
        return _to_primitive(value, target)
    if isinstance(value, dict):
        if isinstance(target, ObjectType):
            return _to_object(value, target)
        if isinstance(target, MapType):
            return _to_map(value, target)
    elif isinstance(value, tuple):
        if isinstance(target, ListType | SetType):
            return _to_sequence(value, target)
        if isinstance(target, TupleType) and kind is tuple:
            return _to_tuple(value, target)
    raise _required(target, value)


def _required(target: Type, value: Value) -> _MismatchError:
    wanted = describe(target)
    found = "object" if isinstance(value, dict) and type(value) is not MapValue else describe(type_of(value))
    return _MismatchError(f"{'An' if wanted == 'object' else 'A'} {wanted} is required, not {found}")


def _convert_part(value: Value, target: Type, step: str | int) -> Value:
    try:
        return _convert(value, target)
    except _MismatchError as error:
        error.path.append(step)
        raise


def _convert_absent(value: Unknown | TypedNull | None, target: Type) -> Value:
    """A null or an unknown has only its type to convert."""
    source = ANY if value is None else value.type
    if source == target:
        return value
    if not can_convert(source, target):
        raise _required(target, value)
    result = _fill_in(source, target)
    if type(value) is not Unknown:
        return TypedNull(result)
    if result == source:
        return value
    if source is ANY or not isinstance(result, COLLECTION_TYPES):
        pieces = value.pieces if source is ANY and result is STRING else ()
        return Unknown(
            value.causes, result, value.not_null, presence=presence_as(value, target), pieces=pieces
        )
    least, most = length_bounds(value)
    if type(result) is SetType:
        least = min(least, 1)
    return bounded(value.causes, result, value.not_null, least, most, presence=presence_as(value, target))


def _fill_in(source: Type, target: Type) -> Type:
    """The target, with each `any` in it replaced by what the source has there."""
    if target is ANY:
        return source
    if source is ANY or isinstance(target, Primitive):
        return without_optional(target)
    if isinstance(target, COLLECTION_TYPES):
        return type(target)(_fill_in(unify(inner_types(source)) or ANY, target.element))
    if isinstance(target, TupleType) and isinstance(source, TupleType):
        return TupleType(tuple(map(_fill_in, source.elements, target.elements)))
    if isinstance(target, ObjectType) and isinstance(source, ObjectType | MapType):
        found = source.attributes if isinstance(source, ObjectType) else {}
        other = source.element if isinstance(source, MapType) else ANY
        return ObjectType(
            {name: _fill_in(found.get(name, other), inner) for name, inner in target.attributes.items()}
        )
    return without_optional(target)


def _to_primitive(value: Value, target: Primitive) -> Value:
    if target is STRING:
        if type(value) is bool:
            return "true" if value else "false"
        if type(value) is int or type(value) is Fraction:
            return format_number(value)
    elif type(value) is str:
        if target is BOOL:
            if value not in _BOOLS:
                raise _MismatchError('A bool is required; a string converts only if it is "true" or "false"')
            return _BOOLS[value]
        if target is NUMBER:
            try:
                return parse_number(value)
            except TemplateError:
                raise _MismatchError("A number is required, and the string is not one") from None
    raise _required(target, value)


def _to_tuple(items: tuple[Value, ...], target: TupleType) -> Value:
    if len(items) != len(target.elements):
        raise _MismatchError(f"A tuple of length {len(target.elements)} is required")
    return tuple(map(_convert_part, items, target.elements, range(len(items))))


def _to_object(value: dict[str, Value], target: ObjectType) -> Value:
    if type(value) is MapValue and not can_convert(MapType(value.element_type), target):
        raise _required(target, value)
    result = {}
    for name, wanted in target.attributes.items():
        if name in value:
            result[name] = _convert_part(value[name], wanted, name)
        elif type(value) is OpenObject:
            result[name] = _convert_part(value.absent(name), wanted, name)
        elif name in target.optional:
            result[name] = null_of(wanted)
        else:
            raise _MismatchError(f'The attribute "{name}" is required')
    return result


def _to_map(value: dict[str, Value], target: MapType) -> Value:
    if type(value) is OpenObject:
        return unknown_from(value, of_type=without_optional(target), not_null=True)
    if type(value) is MapValue and target.element in (ANY, value.element_type):
        return value
    items, element = _elements(value, list(value.values()), value, target)
    return MapValue(dict(zip(value, items, strict=True)), element)


def _to_sequence(value: tuple[Value, ...], target: ListType | SetType) -> Value:
    kind = ListValue if type(target) is ListType else SetValue
    if (
        type(value) is kind
        and isinstance(value, ListValue | SetValue)
        and target.element in (ANY, value.element_type)
    ):
        return value
    items, element = _elements(value, value, range(len(value)), target)
    if kind is SetValue:
        return make_set(items, element)
    if type(value) is SetValue and not has_known_length(value):
        return Unknown(causes_in(value), ListType(element))
    return ListValue(items, element)


def _elements(
    source: Value, items: Sequence[Value], steps: Iterable[str | int], target: CollectionType
) -> tuple[Sequence[Value], Type]:
    """The items of a new collection, converted until they all have one type, and that type."""
    if isinstance(source, ListValue | SetValue | MapValue):
        if target.element is ANY:
            return items, source.element_type
        if not can_convert(source.element_type, target.element):
            raise _required(target, source)
    if not items:
        return (), without_optional(target.element)
    items = [_convert_part(item, target.element, step) for item, step in zip(items, steps, strict=True)]
    if not _has_any(target.element):
        return items, without_optional(target.element)
    in_map = type(target) is MapType
    if target.element is ANY:
        items = _unified(items, in_map)
    # Each item fills in a nested `any` for itself. Terraform reconciles them in lists and most maps only.
    if type(target) is ListType or (in_map and type(target.element) is not TupleType):
        items = _unified(items, in_map)
    return _with_one_type(items)


def _unified(items: Sequence[Value], in_map: bool) -> Sequence[Value]:
    types = list(map(surveyed_type, items))
    element = unify(types)
    if element is ANY:
        # The provider may know the type of an unknown that we do not, so only nulls are refused here.
        typed = [each for each in types if each is not ANY]
        if typed and not in_map and any(is_null(item) and surveyed_type(item) is ANY for item in items):
            element = None
        elif typed:
            element = unify(typed)
    if element is None:
        raise _MismatchError("All elements must have the same type")
    return [
        item if each == element else _convert(item, element) for item, each in zip(items, types, strict=True)
    ]


def _with_one_type(items: Sequence[Value]) -> tuple[Sequence[Value], Type]:
    first, *others = map(surveyed_type, items)
    differing = [each for each in others if each != first]
    if differing and not causes_in(tuple(items)):
        raise _MismatchError("All elements must have the same type")
    return items, unify([first, *differing]) or ANY


def _has_any(target: Type) -> bool:
    return target is ANY or any(map(_has_any, inner_types(target)))
