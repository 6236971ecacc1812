"""Builds our syntax tree while Lark parses: one method for each rule of the grammar that can be reached."""

from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from policy_gate.diagnostics import ParseError
from policy_gate.hcl import strings, syntax
from policy_gate.hcl.syntax import Attribute, Block, Body, Expression, Literal, Name
from policy_gate.hcl.tokens import KEYWORDS, Token, too_deep
from policy_gate.hcl.walk import first_below
from policy_gate.limits import active_limits

Parts: TypeAlias = list[Any]  # what a rule matched: tokens, and what other methods returned
Items: TypeAlias = tuple[dict[str, Attribute], list[Block]]


class _Step(NamedTuple):
    """`.name`, `.0` or `[key]`."""

    key: str | Expression
    end: int
    dotted: bool


def check_depth(expression: Expression) -> Expression:
    """The lexer counts brackets. This also counts what nests without them, such as `a ? b : c ? ...`."""
    limit = active_limits().nesting
    if expression.end - expression.start > limit and (deep := first_below(expression, limit)):
        raise too_deep(deep.file, deep.start)
    return expression


def sort_items(items: list[Attribute | Block]) -> Items:
    attributes: dict[str, Attribute] = {}
    blocks = []
    for item in items:
        if isinstance(item, Block):
            blocks.append(item)
        elif (first := attributes.setdefault(item.name, item)) is not item:
            message = f'The argument "{item.name}" is already set on line {first.span.line}'
            raise ParseError(message, item.span, "Remove one of the two.")
    return attributes, blocks


def headed_block(header: Token, items: Items, end: int) -> Block:
    """The header's token runs to the opening brace, and holds the type, the labels and their end."""
    name, labels, header_end = header.value
    body = Body(header.file, header.end - 1, end, *items)
    return Block(header.file, header.start, end, name, labels, body, header_end)


class TreeBuilder:
    identifier = string_part = binary_operator = staticmethod(itemgetter(0))
    binary_term = arguments = for_intro = for_cond = attr_splat = full_splat = staticmethod(tuple)

    # Structure

    def body(self, parts: Parts) -> Items:
        return sort_items(
            [item for part in parts for item in (part.value or () if type(part) is Token else (part,))]
        )

    def attribute(self, parts: Parts) -> Attribute:
        name, value = parts[0], check_depth(parts[-1])
        return Attribute(name.file, name.start, value.end, name.value, value)

    def block(self, parts: Parts) -> Block:
        first, opening, items, closing = parts[0], *parts[-3:]
        if first is not opening:
            header = (first.value, [_label(part) for part in parts[1:-3]], parts[-4].end)
            opening = Token("HEADER", first.file, first.start, opening.end, header)
        return headed_block(opening, items, closing.end)

    # Terms

    def term(self, parts: Parts) -> Any:
        return parts[0].value

    def expr_term(self, parts: Parts) -> Any:
        first = parts[0]
        if type(first) is not Token:
            return first
        if first.type == "LPAR":
            return syntax.Parentheses(first.file, first.start, parts[2].end, parts[1])
        if first.value in KEYWORDS:
            return Literal(first.file, first.start, first.end, KEYWORDS[first.value])
        return Name(first.file, first.start, first.end, first.value)

    def object(self, parts: Parts) -> Expression:
        items = []
        for part in parts[1:-1]:
            if type(part) is not Token:
                items.append(part)
            elif part.type == "PLAIN_ITEMS":
                items += part.value
        return syntax.ObjectOf(parts[0].file, parts[0].start, parts[-1].end, items)

    def object_elem(self, parts: Parts) -> tuple[Expression, Expression]:
        key = parts[0]
        if type(key) is Token:
            key = Literal(key.file, key.start, key.start + len(key.value), key.value)
        elif type(key) is Name:
            key = Literal(key.file, key.start, key.end, key.name)
        elif type(key) is Literal and (key.value is None or type(key.value) is bool):
            key = Literal(key.file, key.start, key.end, key.span.text)
        return key, parts[-1]

    def function_call(self, parts: Parts) -> Expression:
        name, listed = parts[0], list(parts[2]) if len(parts) == 4 else []
        expands = bool(listed) and type(listed[-1]) is Token and listed[-1].type == "ELLIPSIS"
        return syntax.Call(name.file, name.start, parts[-1].end, name.value, listed[::2], expands)

    def for_tuple_expr(self, parts: Parts) -> Expression:
        return _loop(parts, None, parts[2], grouped=False)

    def for_object_expr(self, parts: Parts) -> Expression:
        grouped = type(parts[5]) is Token and parts[5].type == "ELLIPSIS"
        return _loop(parts, parts[2], parts[4], grouped=grouped)

    # Operators

    def conditional(self, parts: Parts) -> Expression:
        condition, _, if_true, _, if_false = parts
        return syntax.Conditional(condition.file, condition.start, if_false.end, condition, if_true, if_false)

    def binary_op(self, parts: Parts) -> Expression:
        left, (operator, right) = parts
        return syntax.Binary(left.file, left.start, right.end, operator.value, left, right)

    def unary_op(self, parts: Parts) -> Expression:
        operator, operand = parts
        return syntax.Unary(operator.file, operator.start, operand.end, operator.value, operand)

    # Attributes, indices and splats

    def get_attr(self, parts: Parts) -> _Step:
        return _Step(parts[1].value, parts[1].end, True)

    short_index = get_attr

    def braces_index(self, parts: Parts) -> _Step:
        return _Step(parts[1], parts[2].end, False)

    def get_attr_expr_term(self, parts: Parts) -> Expression:
        return _follow(parts[0], parts[1])

    index_expr_term = get_attr_expr_term

    def full_splat_expr_term(self, parts: Parts) -> Expression:
        """`[*]` takes in all the steps after it, but `.*` only those that start with a dot."""
        node, steps = parts
        open_splats: list[tuple[Expression, bool]] = []  # each one's target, and whether it is `.*`
        for step in steps:
            dotted = step.dotted if type(step) is _Step else step.type == "ATTR_SPLAT"
            if open_splats and open_splats[-1][1]:
                if not dotted:
                    node = _splat(open_splats.pop()[0], node)
                elif type(step) is Token:
                    raise ParseError('A ".*" cannot follow another', step.span, 'Use "[*]" for both.')
            if type(step) is _Step:
                node = _follow(node, step)
            else:
                open_splats.append((node, dotted))
                node = syntax.SplatItem(step.file, step.start, step.end)
        for target, _ in reversed(open_splats):
            node = _splat(target, node)
        return node  # type: ignore[no-any-return]

    attr_splat_expr_term = full_splat_expr_term

    # Templates

    def string(self, parts: Parts) -> Expression:
        return strings.assemble(parts[0], parts[1:-1], parts[-1])

    def interpolation(self, parts: Parts) -> strings.Sequence:
        return _sequence("", parts, parts[1])

    def template_if_start(self, parts: Parts) -> strings.Sequence:
        return _sequence("if", parts, parts[2])

    def template_for_start(self, parts: Parts) -> strings.Sequence:
        return _sequence("for", parts, parts[-2], tuple(name.value for name in parts[2:-3:2]))

    def template_else(self, parts: Parts) -> strings.Sequence:
        return _sequence(parts[1].type.lower(), parts, None)

    template_endif = template_endfor = template_else

    def tuple(self, parts: Parts) -> Expression:  # last, as it hides the built-in
        return syntax.TupleOf(parts[0].file, parts[0].start, parts[-1].end, parts[1:-1:2])


def _label(part: Token | Expression) -> str:
    if isinstance(part, Token | Literal):
        return str(part.value)
    raise ParseError("A block's label cannot hold an interpolation or a directive", part.span)


def _loop(parts: Parts, key: Expression | None, value: Expression, *, grouped: bool) -> Expression:
    opening, intro, closing = parts[0], parts[1], parts[-1]
    key_name, value_name = intro[1].value if len(intro) == 7 else None, intro[-4].value
    condition = parts[-2][1] if type(parts[-2]) is tuple else None
    place = (opening.file, opening.start, closing.end)
    return syntax.For(*place, key_name, value_name, intro[-2], key, value, condition, grouped)


def _follow(target: Expression, step: _Step) -> Expression:
    if isinstance(step.key, str):
        return syntax.GetAttribute(target.file, target.start, step.end, target, step.key)
    return syntax.Index(target.file, target.start, step.end, target, step.key)


def _splat(target: Expression, each: Expression) -> Expression:
    return syntax.Splat(target.file, target.start, each.end, target, each)


def _sequence(
    keyword: str, parts: Parts, expression: Expression | None, names: tuple[str, ...] = ()
) -> strings.Sequence:
    opening, closing = parts[0], parts[-1]
    return strings.Sequence(
        keyword, opening.start, closing.end, opening.value, closing.value, expression, names
    )
