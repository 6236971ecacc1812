"""The result of `condition ? a : b`, and of `try`, once the candidates are evaluated."""

from collections.abc import Sequence, Set
from typing import Any

from policy_gate.diagnostics import TemplateError
from policy_gate.values.access import references
from policy_gate.values.convert import convert, null_of
from policy_gate.values.deep import PLAIN_TYPES, causes_in, survey, type_of
from policy_gate.values.marks import SEVERAL, UNDETERMINED, Cause
from policy_gate.values.presence import presence_as
from policy_gate.values.refine import bounded, is_never_null, length_bounds, number_bounds
from policy_gate.values.types import ANY, COLLECTION_TYPES, NUMBER, Type, describe, inner_types
from policy_gate.values.unify import unify
from policy_gate.values.value import ListValue, MapValue, Unknown, Value, is_null, unmark, with_marks


def choose(taken: Value, other: Value) -> Value:
    """The branch that a known condition takes, converted to the type that both branches share."""
    if type(taken) in PLAIN_TYPES and (other is None or type(other) is type(taken)):
        return taken
    other, marks = unmark(other)
    if other is not None:
        plain = unmark(taken)[0]
        shared = _shared_type(plain, other)
        if isinstance(other, ListValue | MapValue) and other.element_type is ANY:
            _refuse_mixed_items(plain, other, shared)
        taken = convert(taken, shared)
    return with_marks(taken, marks - references(marks))


def _refuse_mixed_items(taken: Value, other: Value, shared: Type) -> None:
    """Beside a `list(any)` or `map(any)`, Terraform does not reconcile a structure's nested items."""
    if type(taken) not in (tuple, dict) or inner_types(shared) != (ANY,) or causes_in((taken, other)):
        return
    items = inner_types(type_of(taken))
    if ANY not in items and any(item != items[0] for item in items):
        raise TemplateError("The items of this result must all have one type, as the other is a list or map")


def either(condition: Unknown, if_true: Value, if_false: Value) -> Value:
    """What is known of a conditional whose condition is not."""
    causes, inner_marks = survey((condition, if_true, if_false))
    (first, first_marks), (second, second_marks) = unmark(if_true), unmark(if_false)
    marks = first_marks | second_marks | references(inner_marks) | {UNDETERMINED}
    shared = _shared_type(first, second)
    if is_null(first) and is_null(second):
        return with_marks(null_of(shared), marks)
    not_null = is_never_null(first) and is_never_null(second)
    presence = min(presence_as(first, shared), presence_as(second, shared))
    if type_of(first) != type_of(second) or not (shared is NUMBER or isinstance(shared, COLLECTION_TYPES)):
        return with_marks(Unknown(causes, shared, not_null, presence=presence), marks)
    bounds: Any = number_bounds if shared is NUMBER else length_bounds
    ends = [end for each in (first, second) for end in bounds(Unknown(causes) if is_null(each) else each)]
    return with_marks(bounded(causes, shared, not_null, min(ends), max(ends), presence=presence), marks)


def attempted(value: Value, fallbacks: Sequence[Value], risks: Set[Cause]) -> Value:
    """What `try` makes of a candidate that raised no error, and of those that it may yet fall back on.

    Even a known one may fail for the `risks`, as `regex("^prod", var.env) != null` does.
    """
    causes, inner_marks = survey(value)
    plain, marks = unmark(value)
    if not causes:
        if all(type(each) is type(value) and each == value for each in fallbacks):
            return value
        causes, marks = frozenset(risks), marks | inner_marks | {UNDETERMINED}
    marks |= references(inner_marks)
    if fallbacks and type(plain) is Unknown and plain.type is ANY:
        marks |= {UNDETERMINED}
    if isinstance(plain, tuple | dict) and len(plain) > 1:
        marks |= {SEVERAL}
    presence = min(presence_as(candidate, ANY) for candidate in (plain, *fallbacks))
    pieces = plain.pieces if type(plain) is Unknown and not fallbacks else ()
    return with_marks(Unknown(causes, presence=presence, pieces=pieces), marks)


def _shared_type(first: Value, second: Value) -> Type:
    if first is None or second is None:
        return type_of(second if first is None else first)
    types = type_of(first), type_of(second)
    shared = ANY if ANY in types else unify(types)
    if shared is None:
        one, other = sorted(map(describe, types))
        found = f"they are two kinds of {one}" if one == other else f"one is {one} and the other {other}"
        raise TemplateError(f"The results of a conditional must have consistent types, but {found}")
    return shared
