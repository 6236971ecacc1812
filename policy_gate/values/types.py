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
