"""Which types convert to which, and the one type that several can all become."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import cast

from policy_gate.limits import check_deadline
from policy_gate.values.types import (
    ANY,
    COLLECTION_TYPES,
    STRING,
    CollectionType,
    ListType,
    MapType,
    ObjectType,
    Primitive,
    SetType,
    TupleType,
    Type,
    inner_types,
)

_SOURCES_OF: dict[type, tuple[type, ...]] = {
    ListType: (ListType, SetType, TupleType),
    SetType: (ListType, SetType, TupleType),
    MapType: (MapType, ObjectType),
}


def can_convert(source: Type, target: Type) -> bool:
    """Whether some value of one type converts to the other, as `"1"` does to a number."""
    if source is ANY or target is ANY or source == target:
        return True
    if isinstance(target, Primitive):
        return isinstance(source, Primitive) and STRING in (source, target)
    if isinstance(target, TupleType):
        return (
            isinstance(source, TupleType)
            and len(source.elements) == len(target.elements)
            and all(map(can_convert, source.elements, target.elements))
        )
    if isinstance(target, ObjectType):
        return _can_be_object(source, target)
    if type(source) not in _SOURCES_OF[type(target)]:
        return False
    items = inner_types(source)
    element = unify(items) if target.element is ANY and items else target.element
    return element is not None and all(can_convert(item, element) for item in items)


def _can_be_object(source: Type, target: ObjectType) -> bool:
    wanted = target.attributes.items()
    if isinstance(source, MapType):
        return all(name in target.optional or can_convert(source.element, inner) for name, inner in wanted)
    return isinstance(source, ObjectType) and all(
        can_convert(source.attributes[name], inner) if name in source.attributes else name in target.optional
        for name, inner in wanted
    )


def unify(types: Iterable[Type]) -> Type | None:
    """The most general type that all of these convert to, if there is one."""
    types = list(types)
    if not types:
        return None
    if types.count(types[0]) == len(types):
        return types[0]
    check_deadline()
    kinds = {type(each) for each in types if each is not ANY}
    if len(kinds) == 1 and Primitive not in kinds:
        return ANY if ANY in types else _unify_one_kind(types)
    if TupleType in kinds and ObjectType in kinds:
        return None
    if kinds == {ListType, TupleType}:
        return _unify_with_structures(types, ListType) or _most_general(types)
    if kinds == {MapType, ObjectType}:
        return _unify_with_structures(types, MapType) or _most_general(types)
    return _most_general(types)


def _unify_one_kind(types: list[Type]) -> Type | None:
    first = types[0]
    if isinstance(first, COLLECTION_TYPES):
        return _as_collection(types, type(first))
    rows: list[Sequence[Type]]
    if isinstance(first, ObjectType):
        objects = cast(list[ObjectType], types)
        if any(each.attributes.keys() != first.attributes.keys() for each in objects):
            return _as_collection(types, MapType)
        rows = [[each.attributes[name] for name in first.attributes] for each in objects]
    else:
        rows = list(map(inner_types, types))
        if any(len(row) != len(rows[0]) for row in rows):
            return _as_collection(types, ListType)
    columns = tuple(filter(None, map(unify, zip(*rows, strict=True))))
    if len(columns) < len(rows[0]):
        return None
    if isinstance(first, ObjectType):
        return ObjectType(dict(zip(first.attributes, columns, strict=True)))
    return TupleType(columns)


def _as_collection(types: list[Type], kind: Callable[[Type], CollectionType]) -> Type | None:
    element = unify(chain.from_iterable(map(inner_types, types)))
    if element is None:
        return None
    collection = kind(element)
    return collection if all(can_convert(each, collection) for each in types) else None


def _unify_with_structures(types: list[Type], kind: type[ListType] | type[MapType]) -> Type | None:
    """Lists with tuples, or maps with objects: the structures first become one collection."""
    if ANY in types:
        return None
    merged = _as_collection([each for each in types if type(each) is not kind], kind)
    return merged and unify(each if type(each) is kind else merged for each in types)


def _most_general(types: list[Type]) -> Type | None:
    """The first of the types themselves, in order of preference, that all the others convert to."""
    candidates: list[Type] = []
    for each in types:
        check_deadline()
        if each not in candidates:
            candidates.append(each)
    for candidate in sorted(candidates, key=_preference):
        check_deadline()
        if all(can_convert(each, candidate) for each in candidates):
            return candidate
    return None


_RANKS: dict[type, int] = {ListType: 1, MapType: 1, TupleType: 2, ObjectType: 2, SetType: 3}


def _preference(candidate: Type) -> tuple[object, ...]:
    if isinstance(candidate, Primitive):
        return (4,) if candidate is ANY else (0, candidate is not STRING)
    if isinstance(candidate, ObjectType):
        inner = [candidate.attributes[name] for name in sorted(candidate.attributes)]
    else:
        inner = list(inner_types(candidate))
    return (_RANKS[type(candidate)], *map(_preference, inner))
