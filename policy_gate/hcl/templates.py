"""Evaluate string templates."""

from itertools import chain, takewhile

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import syntax
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.traversal import Evaluate
from policy_gate.limits import active_limits
from policy_gate.values.convert import convert
from policy_gate.values.deep import unknown_from
from policy_gate.values.marks import NO_MARKS, Cause, alterations
from policy_gate.values.pieces import pieces_of, with_pieces
from policy_gate.values.presence import presence_of
from policy_gate.values.refine import unknown_string
from policy_gate.values.text import nfc
from policy_gate.values.types import STRING
from policy_gate.values.value import Presence, Unknown, Value, is_null, unmark, with_marks

_UNCHECKED_LENGTH = 65_536  # a shorter string is checked once, when it is whole


def template(node: syntax.Template, scope: Scope, evaluate: Evaluate) -> Value:
    parts: list[str | Unknown] = []
    marks, length = NO_MARKS, 0
    for part in node.parts:
        value = evaluate(part, scope)
        if type(value) is not str:
            value, part_marks = unmark(value)
            marks |= part_marks
            if type(value) is Unknown:
                parts.append(value)
                continue
            value = _as_text(value, part)
        parts.append(value)
        length += len(value)
        if length > _UNCHECKED_LENGTH:
            _check_length(length)
    known = [part for part in parts if type(part) is str]
    if len(known) < len(parts):
        return with_marks(_partly_known(parts), marks | alterations(marks))
    return with_marks(_joined(known), marks)


def _partly_known(parts: list[str | Unknown]) -> Value:
    causes = frozenset[Cause]().union(*(part.causes for part in parts if isinstance(part, Unknown)))
    start = _joined([str(part) for part in takewhile(lambda part: isinstance(part, str), parts)])
    text = unknown_string(causes, start, is_set=max(map(presence_of, parts)) >= Presence.SET)
    return with_pieces(text, chain.from_iterable(map(pieces_of, parts)))


def template_for(node: syntax.TemplateFor, scope: Scope, evaluate: Evaluate) -> Value:
    result = evaluate(node.loop, scope)
    items, marks = unmark(result)
    if not isinstance(items, tuple):
        return with_marks(unknown_from(result, of_type=STRING), alterations(marks))
    parts: list[str | Unknown] = []
    for item in items:
        item, item_marks = unmark(item)
        if not item_marks <= marks:
            marks |= item_marks
        parts.append(item if type(item) is Unknown else _as_text(item, node.loop.value))
    known = [part for part in parts if type(part) is str]
    if len(known) < len(parts):
        text = with_marks(unknown_from(result, of_type=STRING), alterations(marks))
        return with_pieces(text, chain.from_iterable(map(pieces_of, parts)))
    return with_marks(_joined(known), marks)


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
