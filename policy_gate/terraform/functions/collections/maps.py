"""Functions of maps and objects."""

from collections.abc import Sequence
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.shapes import MAPPINGS, ORDERED, STRINGS, element_type_of, sensitivity_of
from policy_gate.values.convert import convert, type_of
from policy_gate.values.deep import causes_in
from policy_gate.values.function import (
    SECRET,
    UNTOUCHED,
    Parameter,
    check_size,
    function,
    shape_of,
    unknown_result,
)
from policy_gate.values.marks import UNDETERMINED
from policy_gate.values.types import ANY, STRING, ListType, MapType, ObjectType, TupleType, Type
from policy_gate.values.value import (
    ListValue,
    MapValue,
    Marked,
    OpenObject,
    TypedNull,
    Unknown,
    Value,
    is_null,
    unmark,
    with_marks,
)

_MAPPING = Parameter(shapes=MAPPINGS, lifts="outer")
_KEY = Parameter(STRING, lifts="show", chooses=True)


@function(Parameter(shapes=MAPPINGS, known="nothing", lifts="outer"))
def keys(mapping: dict[str, Value] | Unknown) -> Value:
    if isinstance(mapping, OpenObject):
        return Unknown(mapping.causes)
    if isinstance(mapping, Unknown):
        if isinstance(mapping.type, ObjectType):
            return tuple(sorted(mapping.type.attributes))
        return unknown_result(mapping, ANY if mapping.type is ANY else STRINGS)
    return ListValue(sorted(mapping), STRING) if isinstance(mapping, MapValue) else tuple(sorted(mapping))


def _values_type(mapping: Value) -> Type:
    found = type_of(mapping)
    if isinstance(found, ObjectType):
        return TupleType(tuple(found.attributes[name] for name in sorted(found.attributes)))
    return ListType(element_type_of(mapping))


@function(_MAPPING, returns=_values_type)
def values(mapping: dict[str, Value]) -> Value:
    if isinstance(mapping, OpenObject):
        return Unknown(mapping.causes)
    items = [mapping[name] for name in sorted(mapping)]
    return ListValue(items, mapping.element_type) if isinstance(mapping, MapValue) else tuple(items)


def _lookup_type(mapping: Value, key: Value, *default: Value) -> Type:
    name = unmark(key)[0]
    if isinstance(mapping, Unknown) and isinstance(mapping.type, ObjectType) and isinstance(name, str):
        if name not in mapping.type.attributes and not default:
            raise _no_such_key(key)
        return mapping.type.attributes.get(name) or type_of(default[0])
    if default and shape_of(mapping) is MapType:
        _as_element(default[0], mapping)
    return element_type_of(mapping)


def _as_element(default: Value, mapping: Value) -> Value:
    try:
        return convert(default, element_type_of(mapping))
    except TemplateError:
        raise TemplateError("The default must have the type of the map's elements") from None


def _no_such_key(key: Value) -> TemplateError:
    name, marks = unmark(key)
    shown = "the sensitive key" if marks & SECRET else f'the key "{name}"'
    return TemplateError(f"There is nothing at {shown}, and no default")


@function(_MAPPING, _KEY, rest=UNTOUCHED, returns=_lookup_type, not_null=False)
def lookup(mapping: dict[str, Value], key: str | Marked, *default: Value) -> Value:
    if len(default) > 1:
        raise TemplateError(f"It takes 2 or 3 arguments, not {len(default) + 2}")
    if default and isinstance(mapping, MapValue):
        default = (_as_element(default[0], mapping),)
    found = _attribute(mapping, cast(str, unmark(key)[0])) or default
    if not found:
        raise _no_such_key(key)
    return found[0]


def _attribute(mapping: dict[str, Value], name: str) -> tuple[Value, ...]:
    """The value at a name, alone in a tuple, or an empty tuple."""
    if name in mapping:
        return (mapping[name],)
    if isinstance(mapping, OpenObject):
        try:
            return (mapping.absent(name),)
        except TemplateError:
            pass
    return ()


def _merged_type(*mappings: Value) -> Type:
    types = [type_of(mapping) for mapping in mappings]
    if ANY in types or any(isinstance(mapping, OpenObject) for mapping in mappings):
        return ANY
    if all(found == types[0] for found in types):
        return types[0]
    attributes: dict[str, Type] = {}
    for mapping, found in zip(mappings, types, strict=True):
        if isinstance(mapping, MapValue):
            attributes.update(dict.fromkeys(mapping, mapping.element_type))
        elif isinstance(found, ObjectType) and not is_null(mapping):
            attributes.update(found.attributes)
        elif isinstance(mapping, Unknown):
            return ANY
    return ObjectType(attributes)


@function(rest=Parameter(shapes=MAPPINGS, null=True, lifts="outer"), returns=_merged_type)
def merge(*mappings: dict[str, Value] | TypedNull | None) -> Value:
    merged: dict[str, Value] = {}
    still_open: list[OpenObject] = []
    for mapping in mappings:
        if isinstance(mapping, OpenObject):
            still_open.append(mapping)
            for name in merged.keys() - mapping.keys():
                merged[name] = _overridden(merged[name], mapping, name)
        if isinstance(mapping, dict):
            merged.update(mapping)
    check_size(len(merged))
    if still_open:
        return _open_union(merged, still_open)
    if mappings and type(mappings[-1]) is not dict and all(shape_of(each) is MapType for each in mappings):
        element_type = element_type_of(mappings[0])
        if all(element_type_of(mapping) == element_type for mapping in mappings):
            return MapValue(merged, element_type)
    return merged


def _overridden(earlier: Value, later: OpenObject, name: str) -> Value:
    """What is left of an attribute that a resource, merged over it, may have too."""
    found = _attribute(later, name)
    if not found:
        return earlier
    causes = causes_in(found[0])
    if not causes:
        return found[0]
    return with_marks(Unknown(causes), sensitivity_of((earlier, *found)) | {UNDETERMINED})


def _open_union(merged: dict[str, Value], sources: Sequence[OpenObject]) -> OpenObject:
    causes = frozenset().union(*(source.causes for source in sources))
    return OpenObject(merged, sources[-1].absent, causes)


@function(Parameter(MapType(STRINGS), known="wholly"), returns=MapType(STRINGS))
def transpose(mapping: dict[str, Value]) -> Value:
    inverted: dict[str, list[str]] = {}
    for key in sorted(mapping):
        items = mapping[key]
        if not isinstance(items, tuple) or any(map(is_null, items)):
            raise TemplateError("Neither the lists nor their items may be null")
        for item in items:
            inverted.setdefault(cast(str, item), []).append(key)
    return MapValue({item: ListValue(found, STRING) for item, found in inverted.items()}, STRINGS)


def _zipped_type(names: Value, items: Value) -> Type:
    found = type_of(items)
    if isinstance(found, ListType):
        return MapType(found.element)
    if isinstance(found, TupleType) and isinstance(names, tuple) and not causes_in(names):
        return ObjectType(dict(zip(_names_for(names, len(found.elements)), found.elements, strict=True)))
    return ANY


def _names_for(names: Sequence[Value], count: int) -> Sequence[str]:
    if len(names) != count:
        raise TemplateError(f"There are {len(names)} keys for {count} values")
    if any(map(is_null, names)):
        raise TemplateError("A key must not be null")
    return cast(Sequence[str], names)


@function(Parameter(STRINGS, known="wholly"), Parameter(shapes=ORDERED, lifts="outer"), returns=_zipped_type)
def zipmap(names: ListValue, items: tuple[Value, ...]) -> Value:
    zipped = dict(zip(_names_for(names, len(items)), items, strict=True))
    return MapValue(zipped, items.element_type) if isinstance(items, ListValue) else zipped
