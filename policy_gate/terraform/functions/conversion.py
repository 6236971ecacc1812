"""Explicit conversions, and the functions that set or test sensitivity."""

from policy_gate.values.convert import convert
from policy_gate.values.function import UNTOUCHED, Function, Parameter, function, unknown_result
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, ListType, MapType, SetType, Type
from policy_gate.values.value import Unknown, Value, unmark, with_marks


def _converter(name: str, wanted: Type) -> Function:
    def body(value: Value) -> Value:
        converted = convert(value, wanted)
        if not isinstance(value, Unknown):
            return converted
        # A plan keeps nothing of what it knew about an unknown argument.
        return Unknown(value.causes, wanted, supplied=value.supplied or value.not_null)

    return function(Parameter(null=True, known="nothing", lifts="outer"), name=name)(body)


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
    return value
