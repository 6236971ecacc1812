"""Explicit conversions, and the functions that set or test sensitivity."""

from copy import copy

from policy_gate.terraform.functions.shapes import like
from policy_gate.values.convert import convert, null_of, type_of
from policy_gate.values.deep import survey
from policy_gate.values.function import UNTOUCHED, Function, Parameter, function, unknown_result
from policy_gate.values.marks import EPHEMERAL, SENSITIVE
from policy_gate.values.presence import presence_as
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, ListType, MapType, SetType, Type
from policy_gate.values.value import SetValue, Unknown, Value, unmark, with_marks


def _converter(name: str, wanted: Type) -> Function:
    def body(value: Value) -> Value:
        converted = convert(value, wanted)
        plain = unmark(value)[0]
        if not isinstance(plain, Unknown):
            return converted
        # A plan keeps nothing of what it knew about an unknown argument.
        return Unknown(plain.causes, wanted, presence=presence_as(plain, wanted))

    return function(Parameter(null=True, known="nothing", lifts="show"), name=name)(body)


tobool = _converter("tobool", BOOL)
tolist = _converter("tolist", ListType(ANY))
tomap = _converter("tomap", MapType(ANY))
tonumber = _converter("tonumber", NUMBER)
toset = _converter("toset", SetType(ANY))
tostring = _converter("tostring", STRING)


@function(UNTOUCHED)
def sensitive(value: Value) -> Value:
    return with_marks(value, frozenset({SENSITIVE}))


@function(UNTOUCHED)
def nonsensitive(value: Value) -> Value:
    plain, marks = unmark(value)
    return with_marks(plain, marks - {SENSITIVE})


@function(UNTOUCHED)
def issensitive(value: Value) -> Value:
    plain, marks = unmark(value)
    return unknown_result(plain, BOOL) if isinstance(plain, Unknown) else SENSITIVE in marks


@function(UNTOUCHED)
def ephemeralasnull(value: Value) -> Value:
    return _without_ephemerals(value) if EPHEMERAL in survey(value).marks else value


def _without_ephemerals(value: Value) -> Value:
    plain, marks = unmark(value)
    if EPHEMERAL in marks and not isinstance(plain, Unknown):
        return with_marks(null_of(type_of(plain)), marks & {SENSITIVE})
    if isinstance(plain, Unknown) and EPHEMERAL in marks:
        plain = Unknown(plain.causes, plain.type)
    elif isinstance(plain, tuple) and not isinstance(plain, SetValue):  # a set's items have no marks
        plain = like(plain, map(_without_ephemerals, plain))
    elif isinstance(plain, dict):
        plain = copy(plain)
        plain.update({name: _without_ephemerals(item) for name, item in plain.items()})
    return with_marks(plain, marks - {EPHEMERAL})
