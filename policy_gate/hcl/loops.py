"""Evaluate `for` expressions and object constructors, whose shape an unknown key or condition can hide."""

from collections.abc import Iterator
from typing import Any

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import syntax
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.traversal import Evaluate
from policy_gate.limits import check_deadline
from policy_gate.values.access import entries, outer_type, references
from policy_gate.values.convert import convert
from policy_gate.values.deep import Tally, causes_in, survey
from policy_gate.values.marks import NO_MARKS, SENSITIVE, UNDETERMINED, Cause, Mark, Marks
from policy_gate.values.types import ANY, BOOL, STRING, Primitive, Type, describe
from policy_gate.values.value import OpenObject, SetValue, Unknown, Value, is_null, unmark, with_marks


class _Shape:
    """The marks of whatever decides a result's keys or length, and the causes if any of that is unknown."""

    __slots__ = ("causes", "known", "marks")

    def __init__(self) -> None:
        self.known = True
        self.causes: set[Cause] = set()
        self.marks: set[Mark] = set()

    def admits(self, value: Value, marks: Marks) -> bool:
        """Take in a collection, key or condition, and say whether it is known."""
        self.marks |= marks
        if type(value) is not Unknown and type(value) is not OpenObject:
            return True
        self.known = False
        self.causes |= value.causes
        return False

    def finish(self, result: Value) -> Value:
        if not self.known:
            causes, marks = survey(result)
            self.marks |= references(marks) | {UNDETERMINED}
            result = Unknown(causes | self.causes)
        return with_marks(result, frozenset(self.marks)) if self.marks else result


def condition(node: syntax.Expression, scope: Scope, evaluate: Evaluate) -> tuple[bool | Unknown, Marks]:
    value = evaluate(node, scope)
    if type(value) is bool:
        return value, NO_MARKS
    return _if_known(value, BOOL, "condition", node)


def _if_known(value: Value, wanted: Type, role: str, node: syntax.Expression) -> tuple[Any, Marks]:
    """HCL does not yet look at the type of an unknown in these places."""
    plain, marks = unmark(value)
    return (plain, marks) if type(plain) is Unknown else _converted(value, wanted, role, node)


def _converted(value: Value, wanted: Type, role: str, node: syntax.Expression) -> tuple[Any, Marks]:
    if is_null(value):
        raise TemplateError(f"The {role} is null", node.span)
    try:
        return unmark(convert(value, wanted))
    except TemplateError as error:
        raise TemplateError(f"Invalid {role}. {error.message}", node.span) from None


def object_of(node: syntax.ObjectOf, scope: Scope, evaluate: Evaluate) -> Value:
    result: dict[str, Value] = {}
    shape = None
    for key_node, value_node in node.items:
        if type(key_node) is syntax.Literal and type(key_node.value) is str:
            result[key_node.value] = evaluate(value_node, scope)
            continue
        if _is_dotted_name(key_node):
            raise TemplateError(
                "This key is ambiguous",
                key_node.span,
                "Put it in parentheses if it is a reference, or in quotes if it is a name.",
            )
        shape = shape or _Shape()
        key, marks = _converted(evaluate(key_node, scope), STRING, "key", key_node)
        value = evaluate(value_node, scope)
        if shape.admits(key, marks):
            result[key] = value
    return result if shape is None else shape.finish(result)


def _is_dotted_name(node: syntax.Expression) -> bool:
    while type(node) is syntax.GetAttribute or (
        type(node) is syntax.Index and type(node.key) is syntax.Literal
    ):
        node = node.target
    return type(node) is syntax.Name


def for_expression(node: syntax.For, scope: Scope, evaluate: Evaluate) -> Value:
    shape, tally = _Shape(), Tally()
    rounds = _rounds(node, scope, evaluate, shape)
    if node.key is None:
        return shape.finish(tuple([tally.kept(evaluate(node.value, inner)) for inner in rounds]))
    groups: dict[str, list[Value]] = {}
    for inner in rounds:
        key, marks = _if_known(evaluate(node.key, inner), STRING, "key", node.key)
        if not shape.admits(key, marks):
            continue
        if key in groups and not node.grouped:
            raise TemplateError(
                "Two items have the same key"
                if SENSITIVE in shape.marks
                else f'Two items have the key "{key}"',
                node.key.span,
                'To group the items by key, write "..." after the value.',
            )
        if key not in groups:
            groups[key] = []
            tally.kept(key)
        groups[key].append(tally.kept(evaluate(node.value, inner)))
    return shape.finish({key: tuple(group) if node.grouped else group[0] for key, group in groups.items()})


def _rounds(node: syntax.For, scope: Scope, evaluate: Evaluate, shape: _Shape) -> Iterator[Scope]:
    """The scope of each item that the condition keeps. It is one scope, rebound for each."""
    collection: Any
    collection, marks = unmark(evaluate(node.collection, scope))
    if is_null(collection):
        raise TemplateError("Cannot iterate over null", node.collection.span)
    if not isinstance(collection, tuple | dict):
        found = outer_type(collection)
        if isinstance(found, Primitive) and found is not ANY:
            raise TemplateError(f"Cannot iterate over a {describe(found)}", node.collection.span)
    known = shape.admits(collection, marks)
    bindings = dict(scope.bindings)
    inner = Scope(scope.context, bindings, scope.risks)
    if node.condition is not None and not (known and collection) and outer_type(collection) is not ANY:
        # A condition that could never work is an error even with nothing to test.
        bindings[node.key_name or node.value_name] = bindings[node.value_name] = Unknown(frozenset())
        _converted(evaluate(node.condition, inner), BOOL, "condition", node.condition)
    if not known:
        return
    # An unknown item may sort anywhere, or equal another. IDs differ, and nothing rests on their order.
    is_listed_set = node.key is None and type(collection) is SetValue and len(collection) > 1
    if is_listed_set and (causes := {each for each in causes_in(collection) if each.kind != "computed"}):
        shape.admits(Unknown(frozenset(causes)), NO_MARKS)
    for key, item in entries(collection):
        check_deadline()
        if node.key_name is not None:
            bindings[node.key_name] = key
        bindings[node.value_name] = item
        if node.condition is not None:
            keep, marks = _converted(evaluate(node.condition, inner), BOOL, "condition", node.condition)
            if not shape.admits(keep, marks) or not keep:
                continue
        yield inner
