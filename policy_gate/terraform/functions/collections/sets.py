"""Functions that compare items: set algebra, searches and products."""

import math
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, product
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.shapes import ORDERED, SEQUENCES, element_type_of, has_unknown_length
from policy_gate.values.convert import convert, type_of, unify
from policy_gate.values.deep import causes_in
from policy_gate.values.function import (
    Parameter,
    check_size,
    function,
    remembering,
    shape_of,
    unknown_result,
)
from policy_gate.values.operators import equal
from policy_gate.values.refine import bounded, length_bounds
from policy_gate.values.sets import identity, make_set
from policy_gate.values.types import ANY, BOOL, NUMBER, ListType, Primitive, SetType, TupleType, Type
from policy_gate.values.value import ListValue, Number, SetValue, Unknown, Value

_LONGEST_FACTOR = 1024  # of a product whose length a plan bounds
_LIST = Parameter(ListType(ANY))
_SET = Parameter(SetType(ANY))
_KNOWN_SET = Parameter(SetType(ANY), known="wholly")
_FACTOR = Parameter(shapes=SEQUENCES, known="nothing", lifts="outer")


@remembering
def _positions(items: tuple[Value, ...]) -> tuple[dict[Hashable, list[int]], list[int]]:
    """Where the known items are, by identity, and where the others are."""
    known: dict[Hashable, list[int]] = {}
    unknown = []
    for position, item in enumerate(items):
        if type(item) is not str and causes_in(item):
            unknown.append(position)
        else:
            known.setdefault(identity(item), []).append(position)
    return known, unknown


def _first_equal(items: tuple[Value, ...], wanted: Value) -> tuple[int | None, int | None]:
    """The first position that holds the value, and the first that may turn out to."""
    if causes_in(wanted):
        return None, _first(items, range(len(items)), wanted)
    known, unknown = _positions(items)
    return _first(items, known.get(identity(wanted), ()), wanted), _first(items, unknown, wanted)


def _first(items: tuple[Value, ...], positions: Iterable[int], wanted: Value) -> int | None:
    return next((position for position in positions if equal(items[position], wanted) is not False), None)


_causes_in = remembering(causes_in)


def _undecided(items: Value, wanted: Value, result_type: Type) -> Value:
    causes, more = _causes_in(items), causes_in(wanted)
    return Unknown(causes | more if more else causes, result_type, not_null=True)


@function(Parameter(shapes=SEQUENCES, late=True), Parameter(), returns=BOOL)
def contains(items: tuple[Value, ...], wanted: Value) -> Value:
    certain, possible = _first_equal(items, wanted)
    if certain is not None or possible is None:
        return certain is not None
    return _undecided(items, wanted, BOOL)


@function(Parameter(shapes=ORDERED, late=True), Parameter(), returns=NUMBER)
def index(items: tuple[Value, ...], wanted: Value) -> Value:
    certain, possible = _first_equal(items, wanted)
    if possible is not None and (certain is None or possible < certain):
        return _undecided(items, wanted, NUMBER)
    if certain is None:
        raise TemplateError("The list does not hold that value")
    return certain


@function(Parameter(ListType(ANY), known="wholly"), returns=type_of)
def distinct(items: ListValue) -> Value:
    return ListValue({identity(item): item for item in items}.values(), items.element_type)


@function(_LIST, _LIST, _LIST, returns=lambda values, *_: type_of(values))
def matchkeys(values: ListValue, keys: ListValue, wanted: ListValue) -> Value:
    common = unify([type_of(keys), type_of(wanted)])
    if common is None:
        raise TemplateError("The keys and the search set must have one type")
    if len(values) != len(keys):
        raise TemplateError(f"There are {len(keys)} keys for {len(values)} values")
    if not wanted:
        return ListValue((), values.element_type)
    if not causes_in((values, keys)):
        sought = {identity(item) for item in cast(ListValue, convert(wanted, common)) if not causes_in(item)}
        found = [identity(key) in sought for key in cast(ListValue, convert(keys, common))]
        if all(found) or not causes_in(wanted):
            return ListValue(compress(values, found), values.element_type)
    return unknown_result((values, keys, wanted), type_of(values))


def _common_type(*sets: Value) -> SetType:
    types = [element_type_of(each) for each in sets if each != () or element_type_of(each) is not ANY]
    common = unify(types) if types else ANY
    if common is None:
        raise TemplateError("The elements of the sets cannot take one type")
    return SetType(common)


def _alike(sets: Sequence[SetValue]) -> list[SetValue]:
    check_size(sum(map(len, sets)))
    common = _common_type(*sets)
    return [cast(SetValue, convert(each, common)) for each in sets]


@function(_SET, rest=_SET, returns=_common_type)
def setunion(*sets: SetValue) -> Value:
    return make_set((item for each in _alike(sets) for item in each), _common_type(*sets).element)


@function(_KNOWN_SET, rest=_KNOWN_SET, returns=_common_type)
def setintersection(*sets: SetValue) -> Value:
    first, *others = _alike(sets)
    shared = set(map(identity, first)).intersection(*(map(identity, other) for other in others))
    return SetValue((item for item in first if identity(item) in shared), first.element_type)


@function(_KNOWN_SET, _KNOWN_SET, returns=_common_type)
def setsubtract(*sets: SetValue) -> Value:
    first, second = _alike(sets)
    removed = set(map(identity, second))
    return SetValue((item for item in first if identity(item) not in removed), first.element_type)


def _factor_type(factor: Value) -> Type:
    found = type_of(factor)
    if not isinstance(found, TupleType):
        return element_type_of(factor)
    common = unify(list(found.elements)) if found.elements else ANY
    if common is None:
        raise TemplateError("The elements of each argument must have one type")
    return common


def _unknown_product(factors: tuple[Value, ...], result_type: Type) -> Value:
    """A plan bounds the length of a small product. It even denies that one can be empty; we do not."""
    bounds = [length_bounds(factor) for factor in factors]
    most: Number = 1
    for factor, (_, longest) in zip(factors, bounds, strict=True):
        most *= longest
        if has_unknown_length(factor) or longest > _LONGEST_FACTOR or most > 2 * _LONGEST_FACTOR:
            return unknown_result(factors, result_type)
    least = int(all(shortest for shortest, _ in bounds))
    return bounded(causes_in(factors), result_type, True, least, most)


@function(_FACTOR, _FACTOR, rest=_FACTOR)
def setproduct(*factors: tuple[Value, ...] | Unknown) -> Value:
    if any(isinstance(shape_of(factor), Primitive) for factor in factors):
        return unknown_result(factors, ANY)
    types = tuple(map(_factor_type, factors))
    is_set = any(shape_of(factor) is SetType for factor in factors)
    known = [factor for factor in factors if isinstance(factor, tuple) and not has_unknown_length(factor)]
    if len(known) < len(factors):
        return _unknown_product(factors, (SetType if is_set else ListType)(TupleType(types)))
    check_size(math.prod(map(len, known)) * len(known))
    rows = product(
        *([convert(item, wanted) for item in items] for items, wanted in zip(known, types, strict=True))
    )
    return make_set(rows, TupleType(types)) if is_set else ListValue(rows, TupleType(types))
