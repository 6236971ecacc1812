"""Terraform's values, as plain Python values wherever those are exact enough. None is ever mutated.

| Terraform           | Python                                       |
|---------------------|----------------------------------------------|
| string, bool        | `str` (NFC), `bool`                          |
| number              | `int` if whole, else `Fraction`              |
| tuple, object       | `tuple`, `dict`                              |
| list, set, map      | `ListValue`, `SetValue`, `MapValue`          |
| null                | `None`, or `TypedNull` once it has a type    |
| known after apply   | `Unknown`                                    |
| sensitive or linked | `Marked`, around any of the above            |

Python's `True == 1`, so compare values with `operators.equal` and test types with `type(x) is`.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from typing import Self, TypeAlias

from policy_gate.values.marks import NO_MARKS, Cause, Marks, Pieces
from policy_gate.values.types import ANY, Type


@dataclass(frozen=True, slots=True)
class TypedNull:
    type: Type


class Presence(IntEnum):
    """What an unknown is taken to hold. `not_null` is what a plan can prove; this also trusts the user."""

    MAYBE_NULL = 0
    NOT_NULL = 1  # but it may be "", [] or {}
    SET = 2
    SUPPLIED = 3  # set, and so is each part: a required variable, or another entity's attribute


@dataclass(frozen=True, slots=True)
class Unknown:
    causes: frozenset[Cause]
    type: Type = ANY
    not_null: bool = False
    prefix: str = ""  # of a string
    least: "Number | None" = None  # inclusive bounds on a number, or on the length of a collection
    most: "Number | None" = None
    presence: Presence = field(default=Presence.MAYBE_NULL, compare=False)
    pieces: Pieces = field(default=(), compare=False)  # of a string, if anything is known of its text


@dataclass(frozen=True, slots=True)
class Marked:
    """Build it with `with_marks`: it never wraps another `Marked`."""

    value: "Value"
    marks: Marks


class _TypedSequence(tuple["Value", ...]):
    element_type: Type

    def __new__(cls, items: Iterable["Value"], element_type: Type) -> Self:
        sequence = super().__new__(cls, items)
        sequence.element_type = element_type
        return sequence


class ListValue(_TypedSequence):
    pass


class SetValue(_TypedSequence):
    """Distinct items in Terraform's order. Build it with `sets.make_set`."""


class MapValue(dict[str, "Value"]):
    __slots__ = ("element_type",)

    def __init__(self, items: Mapping[str, "Value"], element_type: Type) -> None:
        super().__init__(items)
        self.element_type = element_type


class OpenObject(dict[str, "Value"]):
    """A resource instance, or one of its blocks.

    The provider adds attributes that we cannot list, so an absent attribute is unknown, and so is
    whatever depends on all of them, such as `keys()` or `jsonencode()`.
    """

    __slots__ = ("absent", "causes")

    def __init__(
        self, items: Mapping[str, "Value"], absent: Callable[[str], "Value"], causes: frozenset[Cause]
    ) -> None:
        super().__init__(items)
        self.absent = absent
        self.causes = causes


Number: TypeAlias = int | Fraction
Value: TypeAlias = (
    str | bool | Number | tuple["Value", ...] | dict[str, "Value"] | TypedNull | Unknown | Marked | None
)


def with_marks(value: Value, marks: Marks) -> Value:
    if not marks:
        return value
    if type(value) is Marked:
        return Marked(value.value, value.marks | marks)
    return Marked(value, marks)


def unmark(value: Value) -> tuple[Value, Marks]:
    """The value without its outermost marks, and those marks."""
    return (value.value, value.marks) if type(value) is Marked else (value, NO_MARKS)


def is_null(value: Value) -> bool:
    if type(value) is Marked:
        value = value.value
    return value is None or type(value) is TypedNull
