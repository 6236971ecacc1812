"""Where a path into an instance's values is written."""

from collections.abc import Sequence
from typing import NamedTuple

from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Attribute, Expression, Literal, ObjectOf, Parentheses, TupleOf
from policy_gate.model.stack import AttributePath, Place
from policy_gate.source import Span
from policy_gate.terraform.evaluation.content import ContentEvaluator, Generated
from policy_gate.terraform.evaluation.instances import Configured
from policy_gate.terraform.loading.declarations import Content
from policy_gate.terraform.problems import Problems

Expanded = dict[tuple[Content, int, str], list[Generated]]  # by content, the id of its scope, and name


class Located(NamedTuple):
    place: Place
    attribute: Attribute | None  # the argument that holds the path, or a dynamic block's for_each
    scope: Scope
    rest: AttributePath  # within that argument's value
    blocks: list[Generated]  # the nested blocks around it, outermost first
    merged: Sequence[tuple[Span, Attribute]] = ()  # each dynamic block, and its for_each, if all are unknown


def locate(instance: Configured, path: AttributePath, expanded: Expanded | None = None) -> Located:
    """`expanded` remembers dynamic blocks, so that a finding in each of them does not expand all again."""
    expanded = {} if expanded is None else expanded
    content, scope = instance.declaration.content, instance.scope
    header = instance.declaration.block.header
    around: list[Generated] = []
    while path and isinstance(name := path[0], str):
        if attribute := content.attributes.get(name):
            return Located(place_within(header, attribute, path[1:]), attribute, scope, path[1:], around)
        if name not in content.blocks:
            break
        memo = (content, id(scope), name)
        if memo not in expanded:
            expanded[memo] = list(ContentEvaluator(Problems()).generate(content.blocks[name], scope))
        position = path[1] if len(path) > 1 and isinstance(path[1], int) else None
        block = _chosen(expanded[memo], position)
        nested = block.nested if block else content.blocks[name][0]
        header = nested.block.header
        if nested.for_each and (block is None or block.unknown):
            place = place_within(header, nested.for_each, ())
            alike = [each.nested for each in expanded[memo]] if all(b.unknown for b in expanded[memo]) else []
            merged = [(each.block.span, each.for_each) for each in alike if each.for_each]
            return Located(place, nested.for_each, scope, (), [*around, Generated(nested, scope)], merged)
        if block is None:
            break
        around.append(block)
        content, scope, path = nested.content, block.scope, path[1 if position is None else 2 :]
    return Located(Place(header), None, scope, path, around)


def _chosen(blocks: list[Generated], position: int | None) -> Generated | None:
    if position is None:
        return next((block for block in blocks if block.unknown), blocks[0] if blocks else None)
    if 0 <= position < len(blocks):
        return blocks[position]
    return next((block for block in blocks if block.unknown), None)


def place_within(header: Span, attribute: Attribute, path: AttributePath) -> Place:
    """Goes into an object or list that is written out, as far as the path leads."""
    whole, value = attribute.span, attribute.value
    for step in path:
        found = _item(value, step)
        if found is None:
            break
        whole, value = found
    return Place(header, whole, value.span)


def _item(expression: Expression, step: str | int) -> tuple[Span, Expression] | None:
    while type(expression) is Parentheses:
        expression = expression.inner
    if type(expression) is TupleOf and isinstance(step, int) and 0 <= step < len(expression.items):
        return expression.items[step].span, expression.items[step]
    if type(expression) is ObjectOf:
        for key, value in reversed(expression.items):
            if type(key) is Literal and key.value == step:
                return Span(key.file, key.start, value.end), value
    return None
