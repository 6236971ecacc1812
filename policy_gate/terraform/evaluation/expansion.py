"""count, for_each and enabled: the instances of a block, and what `count` and `each` are in each."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeAlias

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits
from policy_gate.terraform.evaluation.narrowing import Narrower
from policy_gate.terraform.literals import quote
from policy_gate.values.access import entries, outer_type
from policy_gate.values.convert import convert
from policy_gate.values.deep import causes_in
from policy_gate.values.marks import EPHEMERAL, SENSITIVE, Cause, Marks
from policy_gate.values.presence import presence_of_part
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, MapType, ObjectType, SetType, describe
from policy_gate.values.value import (
    OpenObject,
    Presence,
    SetValue,
    Unknown,
    Value,
    is_null,
    unmark,
    with_marks,
)

InstanceKey: TypeAlias = str | int | None
Form: TypeAlias = Literal["single", "count", "for_each"]

NO_CAUSES: frozenset[Cause] = frozenset()


class Expansion(NamedTuple):
    form: Form
    instances: Mapping[InstanceKey, Mapping[str, Value]]  # the bindings of each
    unknown: frozenset[Cause] = NO_CAUSES  # if so, one instance stands in for however many there are

    def suffix(self, key: InstanceKey) -> str:
        if key is None:
            return "[*]" if self.unknown and self.form != "single" else ""
        return f"[{quote(key) if isinstance(key, str) else key}]"


SINGLE = Expansion("single", {None: {}})


def expand(argument: str, value: Value, made: int, narrower: Narrower) -> Expansion:
    """`made` is the number of instances that the stack has so far."""
    value, marks = unmark(value)
    if is_null(value):
        raise TemplateError(f"{argument} cannot be null")
    if EPHEMERAL in marks:
        raise TemplateError(f"{argument} cannot be ephemeral")
    if argument == "for_each":
        return _for_each(value, marks, narrower)
    try:
        value = convert(value, NUMBER if argument == "count" else BOOL)
    except TemplateError:
        raise TemplateError(f"{argument} must be {'a number' if argument == 'count' else 'a bool'}") from None
    if type(value) is Unknown:
        return stand_in(argument, value.causes)
    if argument == "enabled":
        if SENSITIVE in marks:
            raise TemplateError("enabled cannot be sensitive")
        return SINGLE if value else Expansion("single", {})
    if type(value) is not int or value < 0:
        raise TemplateError("count must be a whole number, zero or more")
    active_limits().check("instances", made + value, "The number of instances")
    return Expansion("count", {index: {"count": {"index": index}} for index in range(value)})


def stand_in(argument: str, causes: frozenset[Cause], collection: Value = None) -> Expansion:
    if argument == "count":
        return Expansion("count", {None: {"count": {"index": Unknown(causes, NUMBER, True)}}}, causes)
    if argument == "for_each":
        plain, marks = unmark(collection)
        declared = outer_type(plain)
        element = declared.element if isinstance(declared, MapType | SetType) else ANY
        presence = presence_of_part(plain, element) if type(plain) is Unknown else Presence.MAYBE_NULL
        item = Unknown(causes, element, not_null=isinstance(declared, SetType), presence=presence)
        key = Unknown(causes, STRING, True, presence=Presence.SET)
        each: Value = {"key": key, "value": with_marks(item, marks)}
        return Expansion("for_each", {None: {"each": each}}, causes)
    return Expansion("single", SINGLE.instances, causes)


def _for_each(value: Value, marks: Marks, narrower: Narrower) -> Expansion:
    if SENSITIVE in marks:
        raise TemplateError("for_each cannot be sensitive, since its keys become part of addresses")
    found = outer_type(value)
    if found is not ANY and not isinstance(found, MapType | ObjectType | SetType):
        hint = "Wrap a list of strings in toset()."
        raise TemplateError(f"for_each must be a map or a set of strings, not a {describe(found)}", hint=hint)
    if type(value) is SetValue and value.element_type not in (STRING, ANY):
        raise TemplateError(f"for_each must be a map or a set of strings, not a {describe(found)}")
    if causes := _unknown_keys(value):
        return stand_in("for_each", causes, with_marks(value, marks))
    if type(value) is SetValue and any(map(is_null, value)):
        raise TemplateError("The set in for_each cannot hold null")
    return Expansion("for_each", {str(key): {"each": each} for key, each in iterate(value, marks, narrower)})


def _unknown_keys(collection: Value) -> frozenset[Cause]:
    """Why the keys of an unmarked collection cannot be listed."""
    if type(collection) is Unknown or type(collection) is OpenObject:
        return collection.causes
    return causes_in(collection) if type(collection) is SetValue else NO_CAUSES


def iterate(collection: Value, marks: Marks, narrower: Narrower) -> Iterator[tuple[Value, Value]]:
    """Each key, with the object that `each` or a dynamic block's iterator is."""
    assert isinstance(collection, tuple | dict)
    for key, item in entries(collection):
        key_marks = narrower.for_item(marks, key)
        if type(collection) is not SetValue:
            key_marks &= {SENSITIVE, EPHEMERAL}
        yield (
            key,
            {"key": with_marks(key, key_marks), "value": with_marks(item, narrower.for_item(marks, item))},
        )
