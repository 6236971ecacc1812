"""Functions of lists and tuples."""

from collections.abc import Sequence
from itertools import chain
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import check_deadline
from policy_gate.terraform.functions.graphemes import clusters
from policy_gate.terraform.functions.shapes import (
    MAPPINGS,
    ORDERED,
    SEQUENCES,
    STRINGS,
    element_type_of,
    has_unknown_length,
    like,
    sensitivity_of,
)
from policy_gate.values.convert import convert, null_of, type_of, unify
from policy_gate.values.deep import causes_in, unmark_deep
from policy_gate.values.function import (
    DECIMAL,
    INTEGER,
    SECRET,
    UNTOUCHED,
    Parameter,
    check_size,
    function,
    shape_of,
    unknown_result,
)
from policy_gate.values.marks import NO_MARKS, UNDETERMINED, Mark
from policy_gate.values.numbers import INFINITY, add
from policy_gate.values.refine import bounded, length_bounds
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, ListType, TupleType, Type
from policy_gate.values.value import (
    ListValue,
    Number,
    OpenObject,
    Unknown,
    Value,
    is_null,
    unmark,
    with_marks,
)

_ORDERED = Parameter(shapes=ORDERED, lifts="outer")
_SEQUENCE = Parameter(shapes=SEQUENCES, lifts="outer")
_LONGEST_RANGE = 1024  # Terraform's own bound


@function(Parameter(shapes=(STRING, *SEQUENCES, *MAPPINGS), known="nothing", lifts="outer"))
def length(value: str | tuple[Value, ...] | dict[str, Value] | Unknown) -> Value:
    if isinstance(value, str):
        return len(clusters(value))
    if isinstance(value, OpenObject):
        return bounded(value.causes, NUMBER, True, len(value), INFINITY)
    if not isinstance(value, Unknown) and not has_unknown_length(value):
        return len(value)
    if isinstance(value, Unknown) and value.type is STRING:
        return bounded(value.causes, NUMBER, True, len(clusters(value.prefix)), INFINITY)
    if shape_of(value) is ANY:
        return unknown_result(value, NUMBER)
    return bounded(causes_in(value), NUMBER, True, *length_bounds(value))


@function(Parameter(ListType(BOOL)), returns=BOOL)
def alltrue(items: ListValue) -> Value:
    for item in items:
        if item is not True:
            return unknown_result(items, BOOL) if isinstance(item, Unknown) else False
    return True


@function(Parameter(ListType(BOOL)), returns=BOOL)
def anytrue(items: ListValue) -> Value:
    if any(item is True for item in items):
        return True
    return unknown_result(items, BOOL) if causes_in(items) else False


@function(Parameter(ListType(ANY), lifts="outer"), INTEGER, returns=lambda items, _: ListType(type_of(items)))
def chunklist(items: ListValue, size: int) -> Value:
    if size < 0:
        raise TemplateError("The size must not be negative")
    step = size or len(items) or 1
    chunks = (like(items, items[start : start + step]) for start in range(0, len(items), step))
    return ListValue(chunks, ListType(items.element_type))


def _chosen(choice: Value, candidates: Sequence[Value]) -> Value:
    """A choice is sensitive if any candidate is, but refers only to what it refers to itself."""
    return with_marks(choice, NO_MARKS.union(*map(sensitivity_of, candidates)))


def _unknown_choice(candidate: Value, result_type: Type, is_last: bool) -> Value:
    """The candidate may turn out empty, and then a later one is taken."""
    plain, marks = unmark(candidate)
    return with_marks(unknown_result(plain, result_type), marks if is_last else marks | {UNDETERMINED})


@function(rest=UNTOUCHED)
def coalesce(*candidates: Value) -> Value:
    common = unify([type_of(candidate) for candidate in candidates]) if candidates else None
    if common is None:
        raise TemplateError("It needs arguments that can take one type")
    for candidate in candidates:
        converted = convert(candidate, common)
        plain = unmark(converted)[0]
        if isinstance(plain, Unknown):
            return _chosen(_unknown_choice(converted, common, candidate is candidates[-1]), candidates)
        if not is_null(plain) and not (common is STRING and plain == ""):
            return _chosen(converted, candidates)
    raise TemplateError("Every argument is null or an empty string")


@function(rest=UNTOUCHED)
def coalescelist(*candidates: Value) -> Value:
    for candidate in candidates:
        if isinstance(unmark(candidate)[0], Unknown):
            break
        if shape_of(candidate) not in ORDERED:
            raise TemplateError("Every argument must be a list or a tuple")
    for candidate in candidates:
        plain = unmark(candidate)[0]
        if isinstance(plain, Unknown):
            return _chosen(_unknown_choice(candidate, ANY, candidate is candidates[-1]), candidates)
        if isinstance(plain, tuple) and plain:
            return _chosen(candidate, candidates)
    raise TemplateError("Every argument is null or empty")


@function(Parameter(STRINGS, lifts="outer"), returns=STRINGS)
def compact(items: ListValue) -> Value:
    if causes_in(items):
        return with_marks(unknown_result(items, STRINGS), unmark_deep(items)[1])
    kept = (item for item in items if not is_null(item) and unmark(item)[0] != "")
    return _chosen(ListValue(kept, STRING), [items])


def _concatenated_type(*sequences: Value) -> Type:
    types = [type_of(sequence) for sequence in sequences]
    if all(isinstance(found, ListType) for found in types) and (common := unify(types)):
        return common
    elements: list[Type] = []
    for sequence, found in zip(sequences, types, strict=True):
        if isinstance(found, TupleType):
            elements += found.elements
        elif isinstance(sequence, ListValue):
            elements += [sequence.element_type] * len(sequence)
        else:
            return ANY
        check_size(len(elements))
    return TupleType(tuple(elements))


@function(_ORDERED, rest=_ORDERED, returns=_concatenated_type)
def concat(*sequences: tuple[Value, ...]) -> Value:
    check_size(sum(map(len, sequences)))
    if all(isinstance(sequence, ListValue) for sequence in sequences):
        common = unify([type_of(sequence) for sequence in sequences])
        if isinstance(common, ListType):
            lists = [cast(ListValue, convert(sequence, common)) for sequence in sequences]
            return ListValue(chain.from_iterable(lists), common.element)
    return tuple(chain.from_iterable(sequences))


def _wrapped(position: int, count: int) -> int:
    if not count:
        raise TemplateError("The list is empty")
    return position % count


def _element_type(items: Value, position: Value) -> Type:
    if isinstance(items, Unknown) and isinstance(items.type, TupleType) and isinstance(position, int):
        return items.type.elements[_wrapped(position, len(items.type.elements))]
    return element_type_of(items)


@function(_ORDERED, Parameter(NUMBER, integer=True, chooses=True), returns=_element_type, not_null=False)
def element(items: tuple[Value, ...], position: int) -> Value:
    return items[_wrapped(position, len(items))]


@function(_SEQUENCE)
def flatten(items: tuple[Value, ...]) -> Value:
    flat: list[Value] = []
    undecided: list[Value] = []
    marks: set[Mark] = set()
    pending: list[Value] = [items]
    visited = 0
    while pending:
        item = pending.pop()
        plain, outer = unmark(item)
        if isinstance(plain, tuple) and not has_unknown_length(plain):
            visited += 1 + len(plain)
            check_size(visited // 4)  # empty lists cost time too, though they add nothing
            check_deadline()
            pending += reversed(plain)
        elif isinstance(plain, tuple | Unknown) and shape_of(plain) in (*SEQUENCES, ANY):
            undecided.append(plain)
        else:
            flat.append(item)
            continue
        marks |= outer
    check_size(len(flat))
    if undecided:
        # What the items refer to stays in the result, though we cannot say where.
        marks |= unmark_deep(tuple(flat))[1] - SECRET
        return with_marks(unknown_result((*undecided, *flat), ANY), frozenset(marks))
    return with_marks(tuple(flat), frozenset(marks))


def _only_type(items: Value) -> Type:
    found = type_of(items)
    if not isinstance(found, TupleType):
        return element_type_of(items)
    if len(found.elements) > 1:
        raise TemplateError("The collection has more than one element")
    return found.elements[0] if found.elements else ANY


@function(_SEQUENCE, returns=_only_type, not_null=False)
def one(items: tuple[Value, ...]) -> Value:
    if has_unknown_length(items):
        return Unknown(causes_in(items), element_type_of(items))
    if len(items) > 1:
        raise TemplateError("The collection has more than one element")
    return _chosen(items[0], items) if items else null_of(element_type_of(items))


@function(DECIMAL, rest=DECIMAL, returns=ListType(NUMBER))
def range_(*bounds: Number) -> Value:
    if len(bounds) > 3:
        raise TemplateError(f"It takes 1 to 3 arguments, not {len(bounds)}")
    number, end = (0, bounds[0]) if len(bounds) == 1 else bounds[:2]
    step = bounds[2] if len(bounds) == 3 else -1 if end < number else 1
    direction = -1 if step < 0 else 1
    if (end - number) * direction < 0:
        raise TemplateError("The step leads away from the end")
    numbers: list[Value] = []
    while (end - number) * direction > 0:
        if len(numbers) == _LONGEST_RANGE:
            raise TemplateError(f"The range has more than {_LONGEST_RANGE} numbers")
        numbers.append(number)
        number = add(number, step)
    return ListValue(numbers, NUMBER)


def _reversed_type(items: Value) -> Type:
    found = type_of(items)
    if isinstance(found, TupleType):
        return TupleType(found.elements[::-1])
    return ListType(element_type_of(items))


@function(_SEQUENCE, returns=_reversed_type)
def reverse(items: tuple[Value, ...]) -> Value:
    if has_unknown_length(items):
        return unknown_result(items, _reversed_type(items))
    return like(items, reversed(items))


def _check_slice(count: Number, start: Value, end: Value) -> None:
    indices = [0, *(index for index in (start, end) if isinstance(index, int)), count]
    if indices != sorted(indices):
        raise TemplateError("The indices must be in order, and within the list")


def _sliced_type(items: Value, start: Value, end: Value) -> Type:
    found = type_of(items)
    _check_slice(length_bounds(items)[1], start, end)
    if not isinstance(found, TupleType):
        return found
    if not (isinstance(start, int) and isinstance(end, int)):
        return ANY
    return TupleType(found.elements[start:end])


@function(_ORDERED, INTEGER, INTEGER, returns=_sliced_type)
def slice_(items: tuple[Value, ...], start: int, end: int) -> Value:
    _check_slice(len(items), start, end)
    return like(items, items[start:end])


@function(Parameter(STRINGS, known="nothing"))
def sort(items: ListValue | Unknown) -> Value:
    if isinstance(items, Unknown) or causes_in(items):
        result = bounded(causes_in(items), STRINGS, True, *length_bounds(items))
        if isinstance(result, ListValue) and len(result) > 1:  # any item may end up in any place
            return ListValue([with_marks(item, frozenset({UNDETERMINED})) for item in result], STRING)
        return result
    if any(map(is_null, items)):
        raise TemplateError("A null cannot be sorted")
    return ListValue(sorted(cast(Sequence[str], items)), STRING)
