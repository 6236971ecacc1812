"""Evaluate string templates."""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import syntax
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.traversal import Evaluate
from policy_gate.limits import active_limits
from policy_gate.values.convert import convert
from policy_gate.values.deep import unknown_from
from policy_gate.values.marks import NO_MARKS, Cause
from policy_gate.values.presence import presence_of
from policy_gate.values.refine import unknown_string
from policy_gate.values.text import nfc
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value, is_null, unmark, with_marks

_UNCHECKED_LENGTH = 65_536  # a shorter string is checked once, when it is whole


def template(node: syntax.Template, scope: Scope, evaluate: Evaluate) -> Value:
    texts: list[str] = []
    marks, length = NO_MARKS, 0
    causes: frozenset[Cause] | None = None
    is_set = False
    for part in node.parts:
        value = evaluate(part, scope)
        is_set = is_set or presence_of(value) >= Presence.SET
        if type(value) is not str:
            value, part_marks = unmark(value)
            marks |= part_marks
            if type(value) is Unknown:
                causes = value.causes if causes is None else causes | value.causes
                continue
            value = _as_text(value, part)
        if causes is None:
            texts.append(value)
            length += len(value)
            if length > _UNCHECKED_LENGTH:
                _check_length(length)
    text = _joined(texts)
    return with_marks(text if causes is None else unknown_string(causes, text, is_set=is_set), marks)


def template_for(node: syntax.TemplateFor, scope: Scope, evaluate: Evaluate) -> Value:
    result = evaluate(node.loop, scope)
    items, marks = unmark(result)
    if not isinstance(items, tuple):
        return unknown_from(result, of_type=STRING)
    texts = []
    for item in items:
        item, item_marks = unmark(item)
        if type(item) is Unknown:
            return unknown_from(result, of_type=STRING)
        if not item_marks <= marks:
            marks |= item_marks
        texts.append(_as_text(item, node.loop.value))
    return with_marks(_joined(texts), marks)


def _as_text(value: Value, node: syntax.Expression) -> str:
    if is_null(value):
        raise TemplateError("Cannot include null in a string template", node.span)
    try:
        return str(convert(value, STRING))
    except TemplateError as error:
        raise TemplateError(f"Cannot include this in a string template. {error.message}", node.span) from None


def _joined(texts: list[str]) -> str:
    _check_length(sum(map(len, texts)))
    return nfc("".join(texts))


def _check_length(length: int) -> None:
    active_limits().check("string_length", length, "The length of a string")
