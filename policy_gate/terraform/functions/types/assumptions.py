"""The functions of OpenTofu 1.13 by which an author tells a plan more about an unknown value."""

from dataclasses import replace

from policy_gate.diagnostics import TemplateError
from policy_gate.values.convert import convert, type_of
from policy_gate.values.deep import unmark_deep
from policy_gate.values.function import (
    INTEGER,
    SECRET,
    TEXT,
    UNTOUCHED,
    Function,
    Parameter,
    check_size,
    function,
)
from policy_gate.values.numbers import INFINITY
from policy_gate.values.operators import equal
from policy_gate.values.refine import bounded, length_bounds, unknown_string
from policy_gate.values.types import ANY, STRING, ListType, MapType, SetType, Type
from policy_gate.values.value import Number, Unknown, Value, is_null, unmark, with_marks


def _subject(of_type: Type) -> Parameter:
    return Parameter(of_type, null=True, known="nothing")


def _require(holds: bool) -> None:
    if not holds:
        raise TemplateError("The assumption does not hold")


@function(UNTOUCHED, UNTOUCHED)
def assumeequal(actual: Value, assumed: Value) -> Value:
    _require(unmark(equal(convert(actual, type_of(assumed)), assumed))[0] is not False)
    return with_marks(assumed, unmark_deep(actual)[1] - SECRET)


@function(_subject(ANY))
def assumenotnull(value: Value) -> Value:
    _require(not is_null(value))
    return replace(value, not_null=True) if isinstance(value, Unknown) else value


@function(_subject(STRING), TEXT, returns=STRING, not_null=False)
def assumestringprefix(text: Value, prefix: str) -> Value:
    if not isinstance(text, Unknown):
        _require(not isinstance(text, str) or text.startswith(prefix))
        return text
    shorter, longer = sorted((text.prefix, unknown_string(text.causes, prefix, is_set=False).prefix), key=len)
    _require(longer.startswith(shorter))
    return replace(text, prefix=longer)


def _with_length(collection: Value, least: Number, most: Number) -> Value:
    if is_null(collection):
        return collection
    fewest, greatest = length_bounds(collection)
    least, most = max(least, fewest), min(most, greatest)
    _require(least <= most)
    if not isinstance(collection, Unknown):
        return collection
    if least == most:
        check_size(int(least))
    causes, presence = collection.causes, collection.presence
    return bounded(causes, collection.type, collection.not_null, least, most, presence=presence)


def _length_functions(noun: str, of_type: Type) -> tuple[Function, Function, Function]:
    """Those that take both bounds, the lower one and the upper one."""
    name, subject = f"assume{noun}length", _subject(of_type)
    both = function(subject, INTEGER, INTEGER, returns=of_type, not_null=False, name=name)
    lower = function(subject, INTEGER, returns=of_type, not_null=False, name=f"{name}min")
    upper = function(subject, INTEGER, returns=of_type, not_null=False, name=f"{name}max")
    return (
        both(_with_length),
        lower(lambda collection, least: _with_length(collection, least, INFINITY)),
        upper(lambda collection, most: _with_length(collection, 0, most)),
    )


assumelistlength, assumelistlengthmin, assumelistlengthmax = _length_functions("list", ListType(ANY))
assumemaplength, assumemaplengthmin, assumemaplengthmax = _length_functions("map", MapType(ANY))
assumesetlength, assumesetlengthmin, assumesetlengthmax = _length_functions("set", SetType(ANY))
