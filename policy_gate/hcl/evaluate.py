"""Evaluate an expression to a value, as HCL does."""

from collections.abc import Callable
from typing import Any

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import InputError, LimitError
from policy_gate.hcl import loops, syntax, templates, traversal
from policy_gate.hcl.constraints import read_constraint
from policy_gate.hcl.scope import Fallible, Scope
from policy_gate.limits import active_limits, check_deadline
from policy_gate.values.access import outer_type
from policy_gate.values.choice import attempted, choose, either
from policy_gate.values.deep import causes_in, unknown_from
from policy_gate.values.marks import Cause
from policy_gate.values.operators import binary, operand, result_type, unary
from policy_gate.values.presence import presence_of
from policy_gate.values.types import ANY, BOOL, STRING, ListType, SetType, TupleType, Type
from policy_gate.values.value import Presence, Unknown, Value, is_null, unmark, with_marks

# A value and no error, or an error and a placeholder of the type that the value would have had.
_Attempt = tuple[Value, TemplateError | None]
_SHAPED_DESPITE_ERRORS = frozenset(
    {syntax.TupleOf, syntax.ObjectOf, syntax.For, syntax.Conditional, syntax.Splat}
)

_LOOKUPS = frozenset({syntax.Name, syntax.GetAttribute, syntax.Index, syntax.SplatItem, syntax.Parentheses})


def evaluate(expression: syntax.Expression, scope: Scope) -> Value:
    """Raises `TemplateError` or `LimitError`, placed at the innermost expression that caused it."""
    try:
        return _evaluate(expression, scope)
    except RecursionError:
        raise LimitError(
            "The expression is nested too deeply to evaluate",
            "Move some of its parts into locals.",
            expression.file.path,
            expression.span.line,
        ) from None


def _evaluate(node: syntax.Expression, scope: Scope) -> Value:
    if type(node) is syntax.Literal:
        return node.value
    try:
        value = _HANDLERS[type(node)](node, scope, _evaluate)
    except (TemplateError, InputError, LimitError) as error:
        if error.file is None:
            raise located(error, node.span) from None
        raise
    if scope.risks is not None and type(node) not in _LOOKUPS:
        scope.note_risk(value)
    return value


def _attempt(node: syntax.Expression, scope: Scope) -> _Attempt:
    """Evaluate something whose error may not matter, though its type still does."""
    while type(node) is syntax.Parentheses:
        node = node.inner
    errors: list[TemplateError] = []

    def tolerant(part: syntax.Expression, scope: Scope) -> Value:
        value, error = _attempt(part, scope)
        if error is not None:
            errors.append(error)
        return value

    try:
        if type(node) in _SHAPED_DESPITE_ERRORS:
            value = _HANDLERS[type(node)](node, scope, tolerant)
        else:
            value = _evaluate(node, scope)
    except TemplateError as error:
        errors.append(located(error, node.span))
        value = _placeholder(node)
    return value, errors[0] if errors else None


def _placeholder(node: syntax.Expression) -> Unknown:
    of_type: Type = ANY
    if type(node) is syntax.Binary or type(node) is syntax.Unary:
        of_type = result_type(node.operator)
    elif type(node) is syntax.Template or type(node) is syntax.TemplateFor:
        of_type = STRING
    return Unknown(frozenset(), of_type)


def _parentheses(node: syntax.Parentheses, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    return evaluate(node.inner, scope)


def _unary(node: syntax.Unary, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    return unary(node.operator, evaluate(node.operand, scope))


def _binary(node: syntax.Binary, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    """A chain such as `a + b + c` leans left however long it is, so it is folded in a loop."""
    logical = node.operator in ("&&", "||")
    chain = [node]
    while type(left := chain[-1].left) is syntax.Binary and (left.operator in ("&&", "||")) == logical:
        chain.append(left)
    if logical:
        return _logical_chain(chain, scope)
    value = evaluate(left, scope)
    for link in reversed(chain):
        right = evaluate(link.right, scope)
        try:
            value = binary(link.operator, value, right)
        except TemplateError as error:
            raise located(error, link.span) from None
    return value


def _logical_chain(chain: list[syntax.Binary], scope: Scope) -> Value:
    value, error = _attempt(chain[-1].left, scope)
    for link in reversed(chain):
        right = _attempt(link.right, scope)
        try:
            value, error = _logical(link.operator, (value, error), right), None
        except TemplateError as failure:
            value, error = _placeholder(link), located(failure, link.span)
    if error is not None:
        raise error
    return value


def _logical(symbol: str, left: _Attempt, right: _Attempt) -> Value:
    """An operand that decides the result excuses an error in the other, and so does an unknown first one."""
    error = left[1] or right[1]
    if error is None:
        return binary(symbol, left[0], right[0])
    try:
        result = binary(symbol, left[0], right[0])
    except TemplateError:
        raise error from None
    if type(unmark(result)[0]) is bool or (left[1] is None and causes_in(operand(symbol, left[0], BOOL))):
        return result
    raise error


def _conditional(node: syntax.Conditional, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    condition, marks = loops.condition(node.condition, scope, evaluate)
    if isinstance(condition, Unknown):
        result = either(condition, _attempt(node.if_true, scope)[0], _attempt(node.if_false, scope)[0])
    else:
        taken, other = (node.if_true, node.if_false) if condition else (node.if_false, node.if_true)
        value = evaluate(taken, scope)
        result = choose(value, other.value if type(other) is syntax.Literal else _attempt(other, scope)[0])
    return with_marks(result, marks)


def _tuple(node: syntax.TupleOf, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    return tuple([evaluate(item, scope) for item in node.items])


def _call(node: syntax.Call, scope: Scope, evaluate: traversal.Evaluate) -> Value:
    check_deadline()
    arguments = node.arguments
    if node.expand_last:
        last = arguments[-1]
        sequence = evaluate(last, scope)
        items, marks = unmark(sequence)
        found = outer_type(items)
        if is_null(items) or not (found is ANY or isinstance(found, ListType | SetType | TupleType)):
            raise TemplateError('The argument before "..." must be a list, set or tuple', last.span)
        if not isinstance(items, tuple):
            return unknown_from(sequence, *(_attempt(each, scope)[0] for each in arguments[:-1]))
        active_limits().check("collection_items", len(items), "The number of arguments")
        expanded = (
            syntax.Literal(last.file, last.start, last.end, with_marks(item, marks)) for item in items
        )
        arguments = [*arguments[:-1], *expanded]
    name = node.name.removeprefix("core::")
    if name == "try":
        return _try(arguments, scope)
    if name == "can":
        return _can(arguments, scope)
    if name == "convert":
        return _convert(arguments, scope)
    result = scope.context.call(node.name, [evaluate(argument, scope) for argument in arguments])
    if scope.risks is not None and isinstance(scope.context, Fallible):
        scope.risks.update(scope.context.risks_of(name, result))
    return result


def _try(candidates: list[syntax.Expression], scope: Scope) -> Value:
    reason = "it needs at least one argument"
    for position, candidate in enumerate(candidates):
        risks: set[Cause] = set()
        try:
            value = _evaluate(candidate, scope._replace(risks=risks))
        except TemplateError as error:
            reason = f"no argument succeeded. The last said: {error.message}"
        else:
            may_fall_back = not _cannot_fail(candidate, value, scope) if causes_in(value) else risks
            later = [_attempt(each, scope) for each in candidates[position + 1 :] if may_fall_back]
            fallbacks = [fallback for fallback, error in later if error is None]
            if not fallbacks and scope.risks is not None:  # its failure would be that of an outer one
                scope.risks.update(risks)
            return attempted(value, fallbacks, risks)
    raise TemplateError(f"try() failed, as {reason}")


def _cannot_fail(node: syntax.Expression, value: Value, scope: Scope) -> bool:
    """Whether the unknown value is just looked up in something known, as `random_password.p.result` is."""
    if type(node) is not syntax.GetAttribute or presence_of(value) is not Presence.SUPPLIED:
        return type(node) is syntax.Name
    if type(node.target) is syntax.Name and node.target.name in ("var", "local"):
        return True
    holder, _ = _attempt(node.target, scope)
    return isinstance(unmark(holder)[0], dict) and type(node.target) is not syntax.Call


def _can(arguments: list[syntax.Expression], scope: Scope) -> Value:
    if len(arguments) != 1:
        raise TemplateError("can() takes exactly one argument")
    risks: set[Cause] = set()
    try:
        causes = causes_in(_evaluate(arguments[0], scope._replace(risks=risks))) or frozenset(risks)
    except TemplateError:
        return False
    return Unknown(causes, BOOL) if causes else True


def _convert(arguments: list[syntax.Expression], scope: Scope) -> Value:
    if len(arguments) != 2:
        raise TemplateError("convert() takes a value and a type")
    return read_constraint(arguments[1], evaluate).apply(_evaluate(arguments[0], scope))


_HANDLERS: dict[type, Callable[[Any, Scope, traversal.Evaluate], Value]] = {
    syntax.Name: traversal.traverse,
    syntax.GetAttribute: traversal.traverse,
    syntax.Index: traversal.traverse,
    syntax.SplatItem: traversal.traverse,
    syntax.Splat: traversal.splat,
    syntax.Call: _call,
    syntax.Unary: _unary,
    syntax.Binary: _binary,
    syntax.Conditional: _conditional,
    syntax.Parentheses: _parentheses,
    syntax.TupleOf: _tuple,
    syntax.ObjectOf: loops.object_of,
    syntax.For: loops.for_expression,
    syntax.Template: templates.template,
    syntax.TemplateFor: templates.template_for,
}
