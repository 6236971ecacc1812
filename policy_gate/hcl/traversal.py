"""Evaluate names, attributes, indexes and splats, forcing no more of a `Lazy` than they reach."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import syntax
from policy_gate.hcl.scope import Lazy, Scope
from policy_gate.limits import check_deadline
from policy_gate.values.access import get_attribute, index, outer_type, part_of, references
from policy_gate.values.convert import convert
from policy_gate.values.deep import survey, surveyed_type
from policy_gate.values.marks import NO_MARKS, SENSITIVE, Marks
from policy_gate.values.refine import bounded, length_bounds
from policy_gate.values.types import ANY, STRING, ListType, SetType, TupleType, Type
from policy_gate.values.unify import unify
from policy_gate.values.value import (
    ListValue,
    Presence,
    SetValue,
    Unknown,
    Value,
    is_null,
    unmark,
    with_marks,
)

Evaluate: TypeAlias = Callable[[syntax.Expression, Scope], Value]

_ITEM = "[*]"  # the binding of a splat's current item, which no identifier can spell
_PLAIN = frozenset({str, int, bool, dict, tuple})  # quicker to rule out than to ask an ABC


def traverse(node: syntax.Expression, scope: Scope, evaluate: Evaluate) -> Value:
    found, marks = _reach(node, scope, evaluate)
    if type(found) not in _PLAIN and isinstance(found, Lazy):
        found = found.force()
    value: Value = with_marks(found, marks) if marks else found
    return value


def _reach(node: Any, scope: Scope, evaluate: Evaluate) -> tuple[Any, Marks]:
    """The value or `Lazy` at the end of a chain, and the marks of the keys that chose a `Lazy` on the way."""
    steps = []
    while type(node) is syntax.GetAttribute or type(node) is syntax.Index:
        steps.append(node)
        node = node.target
    found: Any
    if type(node) is syntax.Name:
        found = scope.bindings[node.name] if node.name in scope.bindings else scope.context.lookup(node.name)
    else:
        found = scope.bindings[_ITEM] if type(node) is syntax.SplatItem else evaluate(node, scope)
    marks = NO_MARKS
    for step in reversed(steps):
        lazy = type(found) not in _PLAIN and isinstance(found, Lazy)
        if scope.risks is not None:
            scope.note_risk(found)
        if isinstance(step, syntax.GetAttribute):
            found = found.step(step.name) if lazy else get_attribute(found, step.name)
            continue
        scope.note_risk(key := evaluate(step.key, scope))
        found, key_marks = _index_lazy(found, key) if lazy else (index(found, key), NO_MARKS)
        marks |= key_marks
    return found, marks


def _index_lazy(target: Lazy, key: Value) -> tuple[Value | Lazy, Marks]:
    plain, marks = unmark(key)
    if type(plain) is Unknown:
        # Any item may be meant, and knowing them all would not tell which.
        return index(Unknown(plain.causes), key), NO_MARKS
    if is_null(plain):
        raise TemplateError("Cannot use null as an index")
    try:
        found = target.step(plain if type(plain) is int else str(convert(plain, STRING)))
    except TemplateError as error:
        if SENSITIVE in marks and error.span is None:
            raise TemplateError("There is no item at this sensitive key") from None
        raise
    return found, marks if type(plain) is int else references(marks)


def splat(node: syntax.Splat, scope: Scope, evaluate: Evaluate) -> Value:
    source, marks = _reach(node.target, scope, evaluate)
    bindings = dict(scope.bindings)
    inner = Scope(scope.context, bindings, scope.risks)

    def each(item: Value | Lazy) -> Value:
        check_deadline()
        bindings[_ITEM] = item
        return evaluate(node.each, inner)

    if isinstance(source, Lazy):
        items = source.splat_items()
        if items is not None:
            return with_marks(tuple([each(item) for item in items]), marks)
        results = source.splat_results() if _is_fixed(node.each) else None
        if results is not None:
            if node not in results:
                results[node] = _splat_marked(source.force(), each)
            return with_marks(results[node], marks)
        source = source.force()
    return with_marks(_splat_marked(source, each), marks)


def _is_fixed(each: syntax.Expression) -> bool:
    """Whether a splat takes the same from each item in any scope."""
    while type(each) is syntax.GetAttribute or (
        type(each) is syntax.Index and type(each.key) is syntax.Literal
    ):
        each = each.target
    return type(each) is syntax.SplatItem


def _splat_marked(source: Value, each: Callable[[Value], Value]) -> Value:
    plain, marks = unmark(source)
    return with_marks(_splat_value(plain, each), marks)


def _splat_value(source: Value, each: Callable[[Value], Value]) -> Value:
    if type(source) is tuple:
        return tuple([each(item) for item in source])
    if isinstance(source, ListValue | SetValue):
        if not source:
            return ListValue((), _types_of([each(Unknown(frozenset(), source.element_type))])[0])
        results = [each(item) for item in source]
        return ListValue(results, unify(_types_of(results)) or ANY)
    if type(source) is Unknown:
        return _splat_unknown(source, each)
    if not is_null(source):
        return (each(source),)
    if isinstance(outer_type(source), ListType | SetType | TupleType):
        raise TemplateError("Cannot apply a splat to a null list, set or tuple")
    return ()


def _splat_unknown(source: Unknown, each: Callable[[Value], Value]) -> Value:
    if any(cause.kind == "data" for cause in source.causes):  # a search may find nothing
        source = replace(source, presence=min(source.presence, Presence.NOT_NULL))
    if source.type is ANY:
        return part_of(source, ANY)
    if isinstance(source.type, TupleType):
        results = [each(part_of(source, element)) for element in source.type.elements]
        return Unknown(source.causes, TupleType(_types_of(results)), True)
    if isinstance(source.type, ListType | SetType):
        (element,) = _types_of([each(part_of(source, source.type.element))])
        return bounded(source.causes, ListType(element), True, *length_bounds(source))
    result = each(source)
    return (result,) if source.not_null else part_of(source, ANY)  # a null would give no item at all


def _types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    values = tuple(values)
    survey(values)
    return tuple(map(surveyed_type, values))
