"""The three things that travel with a value: sensitivity, what it refers to, and why it is unknown."""

from enum import Enum
from typing import Literal, NamedTuple, TypeAlias


class Sensitivity(Enum):
    SENSITIVE = "sensitive"
    EPHEMERAL = "ephemeral"  # it may reach neither a plan nor the state


SENSITIVE = Sensitivity.SENSITIVE
EPHEMERAL = Sensitivity.EPHEMERAL


class Reference(NamedTuple):
    """The value was computed from this attribute of a resource or data source instance."""

    address: str
    attribute: str


# An unknown condition, index or key chose this value, so nothing that it refers to is certain.
UNDETERMINED = Reference("", "")
# Several things were gathered into this unknown, so a part of it may refer to any of them.
SEVERAL = Reference("", "*")
# A known text was gathered into this unknown, so it holds more than what it refers to.
WITH_TEXT = Reference("", "text")

Mark: TypeAlias = Sensitivity | Reference
Marks: TypeAlias = frozenset[Mark]
NO_MARKS: Marks = frozenset()


def altered(address: str) -> Reference:
    """This unknown is made from the entity's attribute, and need not equal it."""
    return Reference("", address)


def alterations(marks: Marks) -> Marks:
    """The marks to add to an unknown that is made from values with these marks."""
    return frozenset(altered(mark.address) for mark in marks if type(mark) is Reference and mark.address)


class Cause(NamedTuple):
    """Why a value is unknown. The subject is such as `var.acl`, `huaweicloud_vpc.a.id` or `timestamp()`."""

    kind: Literal[
        "variable",
        "computed",
        "data",
        "function",
        "module",
        "instance",
        "error",
        "environment",
        "dependency",
        "feature",
    ]
    subject: str


class Blank(NamedTuple):
    """An unknown stretch of a string. By kind, it is:

    text      anything, such as a variable in a heredoc
    assigned  an ID or address that the cloud assigns: not empty, and with no wildcard, quote or space
    quoted    any text, escaped as within a JSON string
    json      any JSON value
    base64    the base64 of `encoded`
    record    no string, but a list or object that a provider fills in, and in which an `id` is assigned
    """

    kind: Literal["text", "assigned", "quoted", "json", "base64", "record"]
    causes: frozenset[Cause]
    encoded: "Pieces" = ()


Pieces: TypeAlias = tuple[str | Blank, ...]
