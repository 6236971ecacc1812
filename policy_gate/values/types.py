"""Terraform's types."""

from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias


class Primitive(Enum):
    STRING = "string"
    NUMBER = "number"
    BOOL = "bool"
    ANY = "any"  # a constraint that admits everything, or the type of a value that has none yet


STRING, NUMBER, BOOL, ANY = Primitive.STRING, Primitive.NUMBER, Primitive.BOOL, Primitive.ANY


@dataclass(frozen=True, slots=True)
class ListType:
    element: "Type"


@dataclass(frozen=True, slots=True)
class SetType:
    element: "Type"


@dataclass(frozen=True, slots=True)
class MapType:
    element: "Type"


@dataclass(frozen=True, slots=True)
class TupleType:
    elements: tuple["Type", ...]


@dataclass(frozen=True, slots=True)
class ObjectType:
    attributes: dict[str, "Type"]
    optional: frozenset[str] = frozenset()  # only in constraints


Type: TypeAlias = Primitive | ListType | SetType | MapType | TupleType | ObjectType
CollectionType: TypeAlias = ListType | SetType | MapType
COLLECTION_TYPES = (ListType, SetType, MapType)


def inner_types(outer: Type) -> tuple[Type, ...]:
    if isinstance(outer, Primitive):
        return ()
    if isinstance(outer, TupleType):
        return outer.elements
    if isinstance(outer, ObjectType):
        return tuple(outer.attributes.values())
    return (outer.element,)


def without_optional(constraint: Type) -> Type:
    """The type of the values that a constraint yields, which have all of its attributes."""
    if isinstance(constraint, Primitive):
        return constraint
    if isinstance(constraint, TupleType):
        return TupleType(tuple(map(without_optional, constraint.elements)))
    if isinstance(constraint, ObjectType):
        return ObjectType({name: without_optional(inner) for name, inner in constraint.attributes.items()})
    return type(constraint)(without_optional(constraint.element))


def describe(described: Type) -> str:
    """A name for messages, such as `list of string`. It leaves out attribute names, which may be secret."""
    if isinstance(described, Primitive):
        return "any type" if described is ANY else described.value
    if isinstance(described, TupleType):
        return "tuple"
    if isinstance(described, ObjectType):
        return "object"
    kind = {ListType: "list", SetType: "set", MapType: "map"}[type(described)]
    return f"{kind} of {describe(described.element)}"
